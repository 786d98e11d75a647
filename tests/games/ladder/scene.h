#pragma once

#include "game.h"
#include "render/scene.h"

namespace gridcade::render {

// The picture of the planes, at a pace of its own.
template <>
struct Scene<ladder::Game> : PlanesScene<ladder::Game> {
  static constexpr Timing kTiming = {
      .frames_per_step = 1, .steps_per_second = 2, .frames_after_end = 0};
};

}  // namespace gridcade::render
