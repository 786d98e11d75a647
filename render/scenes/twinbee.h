#pragma once

#include "envs/twinbee/twinbee.h"
#include "render/hud.h"
#include "render/scene.h"

namespace gridcade::render {

template <>
struct Scene<twinbee::Game> {
  static constexpr Timing kTiming = {
      .frames_per_step = shmup::kFramesPerStep, .steps_per_second = 12, .frames_after_end = 20};

  static Size FrameSize(const FieldShape& field) {
    return {field.width * shmup::kCellPixels, field.height * shmup::kCellPixels + kHudHeight};
  }
  static Size RgbObsSize(const FieldShape& field) { return StampedSize(field); }
  static void Draw(const twinbee::State& state, const Moment& moment, Canvas& frame);
  static Terminal Print(const twinbee::State& state);
  static void Paint(const twinbee::State& state, RgbObs& image);
};

}  // namespace gridcade::render
