#pragma once

#include "envs/breakout/breakout.h"
#include "render/scene.h"

namespace gridcade::render {

template <>
struct Scene<breakout::Game> {
  static constexpr Timing kTiming = {
      .frames_per_step = 5, .steps_per_second = 10, .frames_after_end = 20};

  static Size FrameSize(const FieldShape& field) {
    return {field.width * breakout::kCellPixels, field.height * breakout::kCellPixels};
  }
  static Size RgbObsSize(const FieldShape& field) { return StampedSize(field); }
  static void Draw(const breakout::State& state, const Moment& moment, Canvas& canvas);
  static Terminal Print(const breakout::State& state);
  static void Paint(const breakout::State& state, RgbObs& image);
};

}  // namespace gridcade::render
