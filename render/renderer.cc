#include "render/renderer.h"

#include <cstring>
#include <stdexcept>

#include "envs/base/text.h"
#include "envs/core/game_types.h"
#include "render/each_scene.h"
#include "render/hud.h"
#include "render/scene.h"
#include "render/scene_painter.h"

namespace gridcade {

using render::Scene;

Renderer::Renderer(const Engine& engine, int slot) : engine_(engine), game_(engine.game(slot)) {
  VisitGame(game_, [&]<class G>(G) {
    size_ = Scene<G>::FrameSize(engine.field(slot));
    timing_ = Scene<G>::kTiming;
  });
}

void Renderer::DrawIndexed(int slot, int frame, uint8_t* out) {
  RequireSlot(slot);
  const int frames = frames_per_step() + frames_after_end();
  if (frame < 0 || frame >= frames) {
    throw std::invalid_argument(
        Concat("frame is ", frame, "; ", game_.name, " has frames 0-", frames - 1));
  }
  const render::Moment moment(engine_.status(slot), frame, frames_per_step());
  render::Canvas canvas(out, size_);
  VisitGame(game_, [&]<class G>(G) { Scene<G>::Draw(engine_.StateOf<G>(slot), moment, canvas); });
  if (moment.game_over()) render::DrawGameOver(canvas, offers_retry_);
}

void Renderer::Draw(int slot, int frame, uint8_t* out) {
  indices_.resize(static_cast<size_t>(width()) * height());
  DrawIndexed(slot, frame, indices_.data());
  for (const uint8_t index : indices_) {
    std::memcpy(out, render::kPalette[index].data(), sizeof(Rgb));
    out += sizeof(Rgb);
  }
}

std::string Renderer::Ansi(int slot) {
  RequireSlot(slot);
  std::string text;
  VisitGame(game_, [&]<class G>(G) {
    text = Scene<G>::Print(engine_.StateOf<G>(slot)).Ansi(engine_.status(slot));
  });
  return text;
}

void Renderer::RequireSlot(int slot) const {
  engine_.RequireStarted();
  engine_.RequireSlot(slot);
  if (&engine_.game(slot) != &game_) {
    throw std::invalid_argument(Concat("slot ", slot, " does not play ", game_.name));
  }
}

std::unique_ptr<Painter> MakePainter(const Description& game, const FieldShape& field,
                                     const ObsOptions& options) {
  std::unique_ptr<Painter> painter;
  VisitGame(game, [&]<class G>(G) {
    painter = std::make_unique<render::ScenePainter<G, Scene<G>>>(field, options);
  });
  return painter;
}

}  // namespace gridcade
