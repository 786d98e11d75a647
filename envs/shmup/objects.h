// What the shooting games share of obs=objects.
#pragma once

#include <cstdint>

#include "envs/core/game.h"
#include "envs/obs/objects.h"
#include "envs/shmup/motion.h"

namespace gridcade::shmup {

constexpr Object Flying(int kind, Mover mover, int state = 0) {
  constexpr int kScale = kObjectParts / kCellUnits;
  return {.kind = kind,
          .x = mover.cell().x,
          .y = mover.cell().y,
          .dx = mover.dx * kScale,
          .dy = mover.dy * kScale,
          .state = state,
          .fine_x = mover.x % kCellUnits * kScale,
          .fine_y = mover.y % kCellUnits * kScale};
}

// Describes a thing that is steered, and so has only the motion of its last step.
constexpr Object Hopping(int kind, Hop hop, int state) {
  return {kind,
          hop.to.x,
          hop.to.y,
          (hop.to.x - hop.from.x) * kObjectParts,
          (hop.to.y - hop.from.y) * kObjectParts,
          state};
}

// A bullet flies straight, so its course and where it would have been at step 0 never change.
constexpr uint32_t KeyOf(Mover bullet, const Status& status) {
  const Mover first = bullet.After(-static_cast<uint8_t>(status.steps));
  return first.x | first.y << 8 | (bullet.dx & 0x3f) << 16 | (bullet.dy & 0x3f) << 22;
}

// A clock for the ship's shots, which stand still in the step that ends the game.
constexpr int ShotSteps(const Status& status) {
  return static_cast<uint8_t>(status.steps - status.over());
}

}  // namespace gridcade::shmup
