#pragma once

#include "envs/capture/capture.h"
#include "render/maze_stamps.h"
#include "render/maze_view.h"
#include "render/scene.h"

namespace gridcade::render {

// The seat's own half is on the left. The first team is red and the second blue.
template <>
struct Scene<capture::Game> {
  static constexpr Timing kTiming = {
      .frames_per_step = 4, .steps_per_second = 7.5, .frames_after_end = 0};

  static Size FrameSize(const FieldShape& field) { return MazeView::FrameSize(field); }
  static Size RgbObsSize(const FieldShape& field) { return StampedSize(field); }
  static void Draw(const capture::State& state, const Moment& moment, Canvas& canvas);
  static Terminal Print(const capture::State& state);
  static void Paint(const capture::State& state, RgbObs& image);
};

}  // namespace gridcade::render
