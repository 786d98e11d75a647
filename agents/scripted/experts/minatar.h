// What the experts of MinAtar's games share: looking a few steps ahead on copies of the state.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

#include "envs/minatar/minatar.h"

namespace gridcade::minatar {

constexpr int StepsApart(Cell a, Cell b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }

// Steps as Advance does, but a fatal step leaves the field as it is.
template <class State>
Outcome Try(State& state, Action action) {
  ++state.status.steps;
  return Play(state, action);
}

// Whether some choice of the next `steps` actions loses no life.
template <class State>
bool CanSurvive(const State& state, std::span<const Action> actions, int steps) {
  return steps == 0 || std::ranges::any_of(actions, [&](Action action) {
           State next = state;
           return !Try(next, action).fatal && CanSurvive(next, actions, steps - 1);
         });
}

inline constexpr int kMostSafety = 3;

// 0 if the player can't survive `steps` more after the action that led to this state. Otherwise 1,
// and 1 more for each time that the action may stick without harm.
template <class State>
int SafetyOf(State state, Action action, std::span<const Action> actions, int steps) {
  int safety = 0;
  while (CanSurvive(state, actions, std::max(steps - safety, 1))) {
    if (++safety == kMostSafety || Try(state, action).fatal) break;
  }
  return safety;
}

// Returns the first of the safest actions after which `rate(next state, points)` is highest.
template <class State>
Action BestSafeAction(const State& state, std::span<const Action> actions, int steps,
                      const auto& rate) {
  Action best = kNoop;
  std::pair best_worth = {-1, 0};
  for (const Action action : actions) {
    State next = state;
    const Outcome outcome = Try(next, action);
    if (outcome.fatal) continue;
    std::pair worth = {kMostSafety, rate(next, outcome.points)};
    if (worth > best_worth) worth.first = SafetyOf(next, action, actions, steps);
    if (worth <= best_worth) continue;
    best = action;
    best_worth = worth;
  }
  return best;
}

// The points that the shots in flight will score in the next `steps`.
template <class State>
Points PointsToCome(State state, int steps) {
  Points points = 0;
  for (; steps > 0; --steps) points += Try(state, kNoop).points;
  return points;
}

}  // namespace gridcade::minatar
