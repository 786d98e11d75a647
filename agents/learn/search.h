// Looks ahead on reseeded clones, guided by a policy and its value. It has no code for any one
// game.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "agents/learn/policy_file.h"
#include "envs/base/memory.h"

namespace gridcade::learn {

// One decision. A plan is to hold an action for some steps, and then to do as the policy would.
class Search {
 public:
  // Every plan meets the same futures, which come from `seed` and not from the state's generator.
  // The step is added to `memory`, which is the guide's.
  Search(const TrainedPolicy& guide, const void* state, const Status& status, uint64_t seed,
         Memory& memory)
      : guide_(guide), state_(state), lives_(status.lives), seed_(seed), memory_(memory) {}

  // Tries the policy's favourite actions, and other plans only while the best one risks a life.
  Action Choose() const {
    const std::vector<Action> ranked = LikeliestFirst();
    const size_t favourites = std::min(ranked.size(), kFavourites);
    Outcome best{.worth = -std::numeric_limits<double>::infinity(), .loses_life = true};
    Action choice = ranked[0];
    const auto consider = [&](Action action, int hold) {
      const Outcome outcome = Try(action, hold);
      if (outcome.worth <= best.worth) return;
      best = outcome;
      choice = action;
    };
    for (size_t rank = 0; rank < ranked.size() && (rank < favourites || best.loses_life); ++rank) {
      consider(ranked[rank], 1);
    }
    for (int hold = 2; hold <= kLongestHold && best.loses_life; ++hold) {
      for (size_t rank = 0; rank < favourites; ++rank) consider(ranked[rank], hold);
    }
    guide_.Took(choice, memory_);
    return choice;
  }

 private:
  static constexpr size_t kFavourites = 3;
  static constexpr int kLongestHold = 8;
  static constexpr int kClones = 4;
  static constexpr int kDepth = 16;
  // These are in the units of the value, in which returns have a spread of about 1.
  static constexpr double kLifeCost = 3;
  static constexpr double kLogitWorth = 0.005;
  // A future in which the other players' moves are only guessed says much less.
  static constexpr double kLogitWorthInMatch = 0.3;

  struct Outcome {
    double worth = 0;
    bool loses_life = false;
  };

  std::vector<Action> LikeliestFirst() const {
    std::vector<Action> actions(game_.description.num_actions());
    std::iota(actions.begin(), actions.end(), Action{0});
    std::ranges::sort(actions, {},
                      [&](Action a) { return std::pair(-first_output_.logits()[a], a); });
    return actions;
  }

  // The policy's own preference decides between plans that are worth about the same.
  Outcome Try(Action action, int hold) const {
    const double logit_worth = game_.match.step ? kLogitWorthInMatch : kLogitWorth;
    Outcome mean{.worth = logit_worth * first_output_.logits()[action]};
    for (int clone = 0; clone < kClones; ++clone) {
      const Outcome outcome = Follow(action, hold, DeriveSeed(seed_, clone));
      mean.worth += outcome.worth / kClones;
      mean.loses_life |= outcome.loses_life;
    }
    return mean;
  }

  // The discounted rewards of one future, and the value of where it ends.
  Outcome Follow(Action action, int hold, uint64_t seed) const {
    void* const clone = std::memcpy(clone_.get(), state_, game_.layout.state_bytes);
    SlotLayout::Part<Rng>(clone, game_.layout.rng) = Rng(seed);
    double worth = 0;
    double weight = 1;
    Memory memory = memory_;
    const bool remembers = guide_.policy.remembers();
    for (int step = 0; step < kDepth; ++step) {
      if (step >= hold) {
        action = guide_.Forward(clone, {}, &memory).likeliest();
      } else if (remembers) {
        if (step > 0) guide_.Forward(clone, {}, &memory);
        guide_.Took(action, memory);
      }
      worth += weight * Advance(clone, action);
      if (SlotLayout::Part<Status>(clone, game_.layout.status).lives < lives_) {
        if (game_.match.step) return {.worth = worth};  // The end of a match is no lost life.
        const double cost = kLifeCost + guide_.reward_scale * guide_.settings.life_cost;
        return {.worth = worth - weight * cost, .loses_life = true};
      }
      weight *= guide_.settings.discount;
    }
    return {.worth = worth + weight * guide_.Forward(clone, {}, &memory).value()};
  }

  // Takes a step, and gives the reward in the form that the guide's value was learnt with.
  double Advance(void* clone, Action action) const {
    const int before = is_shaped_ ? game_.match.potential(clone) : 0;
    const Points points = game_.advance(clone, action);
    double reward = guide_.sign_reward ? std::clamp(points, -1, 1) : points;
    if (is_shaped_) reward += (game_.match.potential(clone) - before) / double{kPotentialParts};
    if (reward == 0) return 0;
    const double told =
        std::copysign(std::pow(std::abs(reward), guide_.settings.reward_power), reward);
    // Rounding to a float hides the last bits, in which libraries differ.
    return guide_.reward_scale * static_cast<float>(told);
  }

  const TrainedPolicy& guide_;
  const GameTable& game_ = guide_.game;
  bool is_shaped_ = game_.match.potential && guide_.options.contains("reward") &&
                    guide_.options.at("reward") == "shaped";
  const void* state_;
  int lives_;
  uint64_t seed_;
  Memory& memory_;
  PolicyOutput first_output_ = guide_.Forward(state_, {}, &memory_);
  Block clone_ = AllocateBlock(game_.layout.state_bytes);
};

}  // namespace gridcade::learn
