// One planner for every game. It tries random courses of action on clones of the state, and takes
// the first action of the best: the one that keeps its life longest, and then scores most soonest.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

#include "envs/core/game.h"

namespace gridcade {

inline constexpr int kDefaultBudget = 512;
inline constexpr int kMaxBudget = 1'000'000;
inline constexpr int kHorizonSteps = 16;
// A course keeps each action for this many steps on average, so that it gets somewhere.
inline constexpr int kMeanRunSteps = 3;

struct CourseValue {
  int steps_alive = 0;
  int64_t points = 0;  // Each weighted by the steps that were left when it was scored.

  friend constexpr auto operator<=>(const CourseValue&, const CourseValue&) = default;
};

template <AnyGame G>
CourseValue TryCourse(typename G::State clone, Action action, int steps, Rng& rng) {
  const int lives = clone.status.lives;
  CourseValue value;
  for (; value.steps_alive < steps; ++value.steps_alive) {
    value.points += int64_t{Advance<G>(clone, action)} * (steps - value.steps_alive);
    if (clone.status.lives < lives) break;
    if (rng.Chance(1, kMeanRunSteps)) action = rng.Below(G::kDescription.num_actions());
  }
  return value;
}

// Simulates at most `budget` steps.
template <AnyGame G>
Action Plan(typename G::State state, int budget, Rng& rng) {
  constexpr int kActions = G::kDescription.num_actions();
  // Every course meets the same made-up future, and none meets the real one.
  state.rng = Rng(rng.Next());
  const int steps = std::clamp(budget / kActions, 1, kHorizonSteps);
  const int first = rng.Below(kActions);
  Action best_action = 0;
  CourseValue best{.steps_alive = -1};
  for (int course = 0; course < budget / steps; ++course) {
    const auto action = static_cast<Action>((first + course) % kActions);
    const CourseValue value = TryCourse<G>(state, action, steps, rng);
    if (value > best) {
      best = value;
      best_action = action;
    }
  }
  return best_action;
}

}  // namespace gridcade
