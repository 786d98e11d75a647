// The actions that both shooting games have: nine ways to move, without and with the gun.
#pragma once

#include <array>

#include "envs/shmup/motion.h"
#include "envs/spaces/description.h"

namespace gridcade::shmup {

// Add kFire to a move to fire while making it.
enum : Action { kNoop, kUp, kDown, kLeft, kRight, kUpLeft, kUpRight, kDownLeft, kDownRight, kFire };
inline constexpr int kMoves = kFire;

inline constexpr std::array<Named, 2 * kMoves> kFlightActions = {{
    {"noop", "stay"},
    {"up", "fly one cell up"},
    {"down", "fly one cell down"},
    {"left", "fly one cell left"},
    {"right", "fly one cell right"},
    {"up_left", "fly one cell up and left"},
    {"up_right", "fly one cell up and right"},
    {"down_left", "fly one cell down and left"},
    {"down_right", "fly one cell down and right"},
    {"fire", "stay and fire"},
    {"up_fire", "fly up and fire"},
    {"down_fire", "fly down and fire"},
    {"left_fire", "fly left and fire"},
    {"right_fire", "fly right and fire"},
    {"up_left_fire", "fly up and left, and fire"},
    {"up_right_fire", "fly up and right, and fire"},
    {"down_left_fire", "fly down and left, and fire"},
    {"down_right_fire", "fly down and right, and fire"},
}};

inline constexpr std::array<Cell, kMoves> kDirections = {
    {{0, 0}, {0, -1}, {0, 1}, {-1, 0}, {1, 0}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};

constexpr Cell DirectionOf(Action action) { return kDirections[action % kMoves]; }
constexpr bool Fires(Action action) { return action / kMoves == 1; }

// Steps from one shot to the next.
inline constexpr int kReloadSteps = 3;

// Counts `reload` down, and says whether the gun goes off.
constexpr bool PullTrigger(uint8_t& reload, Action action) {
  const bool fires = Fires(action) & (reload == 0);
  reload = static_cast<uint8_t>(reload - (reload > 0) + fires * (kReloadSteps - 1));
  return fires;
}

}  // namespace gridcade::shmup
