// A game's scene as a table of functions, which is how the renderer knows it.
#pragma once

#include <span>

#include "envs/core/registry.h"
#include "render/scene.h"

namespace gridcade {

struct SceneTable {
  const Description& description;
  render::Timing timing;
  render::Size (*frame_size)(const FieldShape& field);
  void (*draw)(const void* state, const render::Moment& moment, render::Canvas& canvas);
  render::Terminal (*print)(const void* state);
  render::Size (*rgb_obs_size)(const FieldShape& field);
  void (*paint)(const void* state, render::RgbObs& image);  // It paints the gauges too.
};

void AddBuiltIn(Registry<SceneTable>& scenes);

inline const SceneTable& SceneOf(const Description& game) {
  return *Registry<SceneTable>::Get().Find(game);
}

// A plane writer that draws the gauges and ignores the planes.
struct GaugeWriter {
  render::RgbObs& image;
  int count;

  void Cell(int /*channel*/, int /*x*/, int /*y*/) {}
  void Rows(int /*channel*/, std::span<const BitRow> /*rows*/, int /*top*/ = 0) {}
  void Focus(int /*x*/, int /*y*/) {}
  void Gauge(int gauge, int value, int max) { image.Gauge(gauge, count, value, max); }
};

template <AnyGame G, class GameScene = render::Scene<G>>
SceneTable SceneTableFor() {
  SceneTable table = {G::kDescription, GameScene::kTiming};
  table.frame_size = [](const FieldShape& field) { return GameScene::FrameSize(field); };
  table.draw = [](const void* state, const render::Moment& moment, render::Canvas& canvas) {
    GameScene::Draw(StateAt<G>(state), moment, canvas);
  };
  table.print = [](const void* state) { return GameScene::Print(StateAt<G>(state)); };
  table.rgb_obs_size = [](const FieldShape& field) { return GameScene::RgbObsSize(field); };
  table.paint = [](const void* state, render::RgbObs& image) {
    GameScene::Paint(StateAt<G>(state), image);
    GaugeWriter gauges = {image, static_cast<int>(G::kDescription.gauges.size())};
    G::Observe(StateAt<G>(state), gauges);
  };
  return table;
}

template <AnyGame Last>
void AddVersions(Registry<SceneTable>& scenes) {
  ForEachVersion<Last>([&]<class G>(G) { scenes.Add(SceneTableFor<G>()); });
}

}  // namespace gridcade
