// Paints obs="rgb" with a scene.
#pragma once

#include <span>

#include "envs/obs/painter.h"
#include "render/rgb_obs.h"

namespace gridcade::render {

// A plane writer that draws the gauges and ignores the planes.
struct GaugeWriter {
  RgbObs& image;
  int count;

  void Cell(int /*channel*/, int /*x*/, int /*y*/) {}
  void Rows(int /*channel*/, std::span<const BitRow> /*rows*/, int /*top*/ = 0) {}
  void Gauge(int gauge, int value, int max) { image.Gauge(gauge, count, value, max); }
  void Focus(int /*x*/, int /*y*/) {}
};

template <class G, class GameScene>
class ScenePainter final : public Painter {
 public:
  ScenePainter(const FieldShape& field, const ObsOptions& options)
      : field_(GameScene::RgbObsSize(field)), write_(FastestImageWriter(options)) {}

  int width() const override { return RgbObs::SizeFor(field_).width; }
  int height() const override { return RgbObs::SizeFor(field_).height; }

  void Paint(const void* any_state, uint8_t* out) const override {
    const auto& state = *static_cast<const typename G::State*>(any_state);
    RgbObs image(field_);
    GameScene::Paint(state, image);
    GaugeWriter gauges = {image, static_cast<int>(G::kDescription.gauges.size())};
    G::Observe(state, gauges);
    write_(image.pixels(), out);
  }

 private:
  Size field_;
  WriteImage write_;
};

}  // namespace gridcade::render
