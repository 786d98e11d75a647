#pragma once

#include "envs/crush_roller/crush_roller.h"
#include "render/maze_stamps.h"
#include "render/maze_view.h"
#include "render/scene.h"

namespace gridcade::render {

template <>
struct Scene<crush_roller::Game> {
  static constexpr Timing kTiming = {
      .frames_per_step = 4, .steps_per_second = 7.5, .frames_after_end = 24};

  static Size FrameSize(const FieldShape& field) { return MazeView::FrameSize(field); }
  static Size RgbObsSize(const FieldShape& field) { return StampedSize(field); }
  static void Draw(const crush_roller::State& state, const Moment& moment, Canvas& canvas);
  static Terminal Print(const crush_roller::State& state);
  static void Paint(const crush_roller::State& state, RgbObs& image);
};

}  // namespace gridcade::render
