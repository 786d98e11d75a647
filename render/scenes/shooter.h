#pragma once

#include "envs/shooter/shooter.h"
#include "render/scene.h"

namespace gridcade::render {

template <>
struct Scene<shooter::Game> {
  static constexpr Timing kTiming = {
      .frames_per_step = shmup::kFramesPerStep, .steps_per_second = 12, .frames_after_end = 20};
  static constexpr int kThumbnailCellPixels = 3;

  static Size FrameSize(const FieldShape& field) {
    return {field.width * shmup::kCellPixels, field.height * shmup::kCellPixels};
  }
  static Size RgbObsSize(const FieldShape& field) {
    return {field.width * kThumbnailCellPixels, field.height * kThumbnailCellPixels};
  }
  static void Draw(const shooter::State& state, const Moment& moment, Canvas& canvas);
  static Terminal Print(const shooter::State& state);
  static void Paint(const shooter::State& state, RgbObs& image);
};

}  // namespace gridcade::render
