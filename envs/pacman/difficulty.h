// The speeds and times of the ghosts, and how they change from stage to stage. A second in the
// arcade is about 7.5 steps.
#pragma once

#include <algorithm>
#include <array>

#include "envs/pacman/state.h"

namespace gridcade::pacman {

// Speeds are in kCellParts a step, so the player's is kCellParts.
inline constexpr int kFirstSpeed = 25;
inline constexpr int kTopSpeed = 48;
inline constexpr int kSlowSpeed = kCellParts / 2;  // When frightened, or in a tunnel.
inline constexpr int kEatenSpeed = 2 * kCellParts;
// The chaser gains this when no more than one dot in kHurryShare is left.
inline constexpr int kHurrySpeed = 2;
inline constexpr int kHurryShare = 8;

constexpr int HuntingSpeed(int stage) { return std::min(kFirstSpeed + stage - 1, kTopSpeed); }

inline constexpr int kMinFrightSteps = 9;
inline constexpr int kFrightStepsLostPerStage = 4;

constexpr int FrightSteps(int stage) {
  return std::max(kMaxFrightSteps - kFrightStepsLostPerStage * (stage - 1), kMinFrightSteps);
}

// Scatter, chase, scatter and so on. The last chase has no end.
inline constexpr std::array<uint8_t, kLastPhase + 1> kPhaseSteps = {52, 150, 52, 150,
                                                                    38, 150, 38, 0};

// Steps from the start of a life until each ghost hunts, before a random delay below kWaitSpread.
// They are at least that far apart, so the ghosts always leave one by one.
inline constexpr std::array<uint8_t, kMaxGhosts> kWaitSteps = {3, 11, 19, 27};
inline constexpr int kWaitSpread = 8;
inline constexpr int kRestSteps = 8;  // An eaten ghost rests at home this long before it hunts.

// A hunting ghost takes a random exit one time in this many, so that no memorised route works.
inline constexpr int kStrayOdds = 8;

// The fruit appears when the dots left fall to these tenths of the whole.
inline constexpr std::array<int, 2> kFruitTenths = {7, 3};

}  // namespace gridcade::pacman
