#pragma once

#include "agents/scripted/experts/minatar.h"
#include "envs/minatar/freeway.h"

namespace gridcade::minatar_freeway {

// The fewest steps in which the chicken can reach the top without being hit.
inline int StepsToCross(State state) {
  constexpr int kHorizon = 60;
  // Entry i has a bit for each row where the chicken can be with i steps still to wait.
  std::array<BitRow, kWaitSteps> rows{};
  rows[state.wait_timer] = BitRow{1} << state.row;
  for (int steps = 1; steps < kHorizon; ++steps) {
    rows = {rows[0] | rows[1], rows[2], (rows[0] >> 1 | rows[0] << 1) & kFullRow};
    if (rows[2] & 1) return steps;
    const auto before = state.cars.x;
    state.cars.Drive();
    BitRow blocked = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      blocked |= BitRow{before[lane] == kColumn || state.cars.x[lane] == kColumn}
                 << (kFirstLane + lane);
    }
    for (BitRow& some : rows) some &= ~blocked;
  }
  return kHorizon;
}

// Takes the quickest way across. While it waits, it holds the key that it will want, which may
// stick.
inline Action Expert(State state) {
  while (state.wait_timer > 0) Try(state, kNoop);
  constexpr std::array<Action, 3> kMoves = {kUp, kNoop, kDown};
  return std::ranges::min(kMoves, {}, [&](Action action) {
    State next = state;
    return Try(next, action).points > 0 ? 0 : StepsToCross(next);
  });
}

}  // namespace gridcade::minatar_freeway
