// Random actions that cost nothing to draw, for timing and testing a batch.
#pragma once

#include <span>
#include <vector>

#include "envs/base/rng.h"
#include "envs/spaces/description.h"

namespace gridcade {

// Each batch of actions is a window, at a random place, on one long random row.
class RandomActions {
 public:
  RandomActions(const Description& game, int num_envs, uint64_t seed = 0)
      : rng_(seed), row_(num_envs + kPlaces) {
    for (Action& action : row_) action = static_cast<Action>(rng_.Below(game.num_actions()));
  }

  std::span<const Action> Next() { return {&row_[rng_.Below(kPlaces)], row_.size() - kPlaces}; }

 private:
  static constexpr int kPlaces = 16384;

  Rng rng_;
  std::vector<Action> row_;
};

}  // namespace gridcade
