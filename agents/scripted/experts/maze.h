// The steering that the experts of both maze games share. An expert rates each way out of the
// player's cell, and this picks the action. Under sticky actions it presses a turn before the
// junction, where it changes nothing yet, and shuns a move that is deadly if it is repeated.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <concepts>
#include <span>
#include <utility>

#include "agents/scripted/experts/stickiness.h"
#include "envs/core/game.h"
#include "envs/maze/mover.h"

namespace gridcade::maze {

// An expert's opinion of one state.
template <class R, class State>
concept MoveRater =
    std::constructible_from<R, const State&> && requires(const R& rater, Direction heading) {
      { rater.exits() } -> std::same_as<unsigned>;
      // The value of a step with this heading, in which the player stays if that is no exit.
      { rater.Rate(heading) } -> std::same_as<int>;
    };

template <AnyGame G, MoveRater<typename G::State> Rater>
class Pilot {
 public:
  using State = typename G::State;

  explicit Pilot(Stickiness stickiness) : stickiness_(stickiness) {}

  Action Choose(const State& state) && {
    return stickiness_.none() ? BestExit(state) : BestKey(state);
  }

 private:
  // How many repeats of an action it follows.
  static constexpr int kRepeats = 2;
  // Values are multiplied by this, so that a small chance of a small loss still counts.
  static constexpr int kFineness = 16;

  // A value for pressing each Direction.
  using KeyValues = std::array<int, kDirections.size()>;

  struct Rating {
    int repeat;
    Mover player;
    KeyValues values;
  };

  static Action BestExit(const State& state) {
    const Rater rater(state);
    Action best = 0;
    int best_value = INT_MIN;
    for (const Direction exit : kDirections) {
      if (!((rater.exits() >> exit) & 1)) continue;
      const int value = rater.Rate(exit);
      if (value > best_value) best = ActionFor(exit);
      best_value = std::max(best_value, value);
    }
    return best;
  }

  Action BestKey(const State& state) {
    const KeyValues values = RateKeys(state);
    std::array keys = kDirections;
    std::ranges::sort(keys, {}, [&](Direction key) { return std::pair(-values[key], key); });
    Action best = 0;
    int best_value = INT_MIN;
    for (const Direction key : keys) {
      if (values[key] <= best_value) break;  // Repeats can only make it worse.
      const int value = values[key] - CostOfRepeats(state, key, 1);
      if (value > best_value) best = ActionFor(key);
      best_value = std::max(best_value, value);
    }
    return best;
  }

  // A key that is no exit is worth what going straight on is.
  static KeyValues RateKeys(const State& state) {
    const Rater rater(state);
    const Direction heading = state.player.heading;
    KeyValues values;
    values.fill(rater.Rate(heading) * kFineness);
    for (const Direction key : kDirections) {
      if (key != heading && ((rater.exits() >> key) & 1)) values[key] = rater.Rate(key) * kFineness;
    }
    return values;
  }

  // What is lost, on average, because the steps after this one may repeat `key`.
  int CostOfRepeats(State state, Direction key, int repeat) {
    const Status before = state.status;
    G::Step(state, ActionFor(key));
    if (state.status.lives != before.lives || state.status.stage != before.stage) return 0;
    const KeyValues values = RateOnce(state, repeat);
    const int best = std::ranges::max(values);
    const int later = repeat < kRepeats ? CostOfRepeats(state, key, repeat + 1) : 0;
    return best - stickiness_.Mean(best, values[key] - later);
  }

  // Several keys often take the player the same way.
  KeyValues RateOnce(const State& state, int repeat) {
    const Mover& player = state.player;
    for (const Rating& known : std::span(ratings_).first(num_ratings_)) {
      if (known.repeat == repeat && known.player.at == player.at &&
          known.player.previous == player.previous) {
        return known.values;
      }
    }
    ratings_[num_ratings_] = {repeat, player, RateKeys(state)};
    return ratings_[num_ratings_++].values;
  }

  Stickiness stickiness_;
  std::array<Rating, kRepeats * kDirections.size()> ratings_{};
  int num_ratings_ = 0;
};

}  // namespace gridcade::maze
