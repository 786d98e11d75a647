// Random play on a copy of a state, which is the inner loop of a planner.
#pragma once

#include <compare>
#include <cstdint>

#include "envs/core/game.h"

namespace gridcade {

// A rollout keeps each action for this many steps on average, so that it gets somewhere.
inline constexpr int kMeanRunSteps = 3;

struct RolloutValue {
  int steps_alive = 0;
  int64_t points = 0;  // Each weighted by the steps that were left when it was scored.

  friend constexpr auto operator<=>(const RolloutValue&, const RolloutValue&) = default;
};

// Starts with `action`, and stops after `steps`, at a lost life, or at the end of a match. The
// rules draw from `future`, and the later actions come from `rng`.
template <AnyGame G>
RolloutValue RollOut(const void* state, Rng future, Action action, int steps, Rng& rng) {
  typename G::State clone = StateAt<G>(state);
  clone.rng = future;
  const int lives = clone.status.lives;
  RolloutValue result;
  for (; result.steps_alive < steps; ++result.steps_alive) {
    result.points += int64_t{Advance<G>(clone, action)} * (steps - result.steps_alive);
    if (clone.status.lives < lives) {
      if (HasSeveralPlayers<G>) result.steps_alive = steps;  // No player has lost a life.
      break;
    }
    if (rng.Chance(1, kMeanRunSteps)) action = rng.Below(G::kDescription.num_actions());
  }
  return result;
}

}  // namespace gridcade
