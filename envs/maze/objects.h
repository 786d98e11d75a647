// What the maze games share of obs=objects.
#pragma once

#include "envs/maze/mover.h"
#include "envs/obs/objects.h"

namespace gridcade::maze {

static_assert(kCellParts == kObjectParts);

// `speed` is in parts a step.
constexpr Object Walking(int kind, Cell at, Direction heading, int speed, int state) {
  return {kind, at.x, at.y, speed * StepX(heading), speed * StepY(heading), state};
}

}  // namespace gridcade::maze
