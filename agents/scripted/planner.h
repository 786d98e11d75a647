// One planner for every game. It tries random rollouts on clones of the state, and takes
// the first action of the best: the one that keeps its life longest, and then scores most soonest.
#pragma once

#include <algorithm>

#include "envs/core/game_table.h"

namespace gridcade {

inline constexpr int kDefaultBudget = 512;
inline constexpr int kMaxBudget = 1'000'000;
inline constexpr int kHorizonSteps = 16;

// Simulates at most `budget` steps.
inline Action Plan(const GameTable& game, const void* state, int budget, Rng& rng) {
  const int num_actions = game.description.num_actions();
  // Every rollout meets the same made-up future, and none meets the real one.
  const Rng future(rng.Next());
  const int steps = std::clamp(budget / num_actions, 1, kHorizonSteps);
  int action = rng.Below(num_actions);
  int best_action = 0;
  RolloutValue best{.steps_alive = -1};
  for (int left = budget / steps; left > 0; --left) {
    const RolloutValue rollout =
        game.roll_out(state, future, static_cast<Action>(action), steps, rng);
    if (rollout > best) {
      best = rollout;
      best_action = action;
    }
    if (++action == num_actions) action = 0;
  }
  return static_cast<Action>(best_action);
}

}  // namespace gridcade
