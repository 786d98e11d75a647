// A game with two rules versions, an expert and a scene. The player climbs while a lamp is lit, for
// a point a rung, and loses a life by climbing in the dark or by waiting too long. Version 1
// differs in one rule: the top rung pays a bonus, which it counts in a member that the state has
// gained.
#pragma once

#include <array>
#include <cstdint>

#include "envs/core/game.h"

namespace gridcade::ladder {

inline constexpr int kRungs = 4;
inline constexpr int kPatienceSteps = 6;
inline constexpr Points kBonusPoints = 100;

enum : Action { kNoop, kUp };
inline constexpr std::array<Named, 2> kActions = {{{"noop", "wait"}, {"up", "climb"}}};
inline constexpr std::array<Named, 2> kChannels = {{{"player", "its rung"}, {"lamp", "if lit"}}};
inline constexpr std::array<Named, 1> kGauges = {{{"waited", "steps on this rung"}}};

struct State {
  Status status;
  Rng rng;
  int8_t rung = 0;
  int8_t waited = 0;
  bool lit = false;
  uint8_t bonuses = 0;

  void Fields(auto& field) {
    field("status", status);
    field("rng", rng);
    field("rung", rung, 0, kRungs - 1);
    field.Added("bonuses", bonuses);
    field("waited", waited, 0, kPatienceSteps - 1);
    field("lit", lit);
  }
};

// The rules of every version.
template <int Version>
Points Play(State& state, Action action) {
  Points points = 0;
  if (action == kUp && state.lit) {
    points = 1;
    state.waited = 0;
    state.rung = static_cast<int8_t>((state.rung + 1) % kRungs);
    if (state.rung == 0) state.status.NextStage();
    if (Version >= 1 && state.rung == 0) {
      points += kBonusPoints;
      ++state.bonuses;
    }
  } else if (action == kUp || ++state.waited == kPatienceSteps) {
    --state.status.lives;
    state.waited = 0;
  }
  state.lit = state.rng.Chance(1, 2);
  return points;
}

struct Game {
  using State = ladder::State;
  struct Config {};

  static constexpr Description kDescription = {
      .name = "ladder",
      .title = "Ladder",
      .summary = "Climb while the lamp is lit",
      .rules_version = 0,
      .default_lives = 3,
      .actions = kActions,
      .channels = kChannels,
      .gauges = kGauges,
  };

  static Config Configure(const GameOptions& /*options*/) { return {}; }
  static void Reset(const Config& /*config*/, State& /*state*/) {}
  static Points Step(State& state, Action action) { return Play<0>(state, action); }
  static void Check(const State& /*state*/) {}
  static constexpr FieldShape FieldOf(const State& /*state*/) { return {kPatienceSteps, kRungs}; }

  static void Observe(const State& state, auto& out) {
    out.Cell(0, 0, state.rung);
    if (state.lit) out.Cell(1, 1, 0);
    out.Gauge(0, state.waited, kPatienceSteps);
    out.Focus(0, state.rung);
  }
};

struct GameV1 : NextVersion<Game> {
  static Points Step(State& state, Action action) { return Play<1>(state, action); }
};

using Newest = GameV1;

}  // namespace gridcade::ladder
