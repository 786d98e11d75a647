#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "envs/minatar/minatar.h"

namespace gridcade::minatar_asterix {

using namespace minatar;

inline constexpr std::string_view kRules = R"(
Asterix. The field is 10 x 10 cells. The player moves a cell a step, in rows 1 to 8. Enemies and
gold enter at the sides and cross the field, at most one in each row, with a trail in the cell
behind. Gold pays 1. An enemy's touch costs a life, and one can enter on top of a player at the
edge. Things come more often, and move faster, as time passes.
)";

enum Channel : uint8_t { kPlayerChannel, kEnemyChannel, kTrailChannel, kGoldChannel };
inline constexpr std::array<Named, 4> kChannels = {{
    {"player", "the player", PlaneKind::kPlayer, role::kPlayer, '@'},
    {"enemy", "enemies", PlaneKind::kTracked, role::kThreats, 'X'},
    {"trail", "the cell behind each enemy and piece of gold", PlaneKind::kTracked, 0, '.'},
    {"gold", "gold", PlaneKind::kTracked, role::kPickUps, '$'},
}};

enum ObjectKind : uint8_t { kPlayerObject = 1, kEnemyObject, kGoldObject };
inline constexpr std::array<Named, 3> kObjectKinds = {{
    {"player", "0"},
    {"enemy", "its heading times the steps to its next move"},
    {"gold", "the same"},
}};

inline constexpr int kTopLevel = 9;
inline constexpr int kStepsPerLevel = 102;

inline constexpr std::array<Named, 1> kCauses = {{
    {"enemy", "the player touched an enemy"},
}};

struct State : Progress {
  Cell player = {5, 5};
  int8_t spawn_timer = 0;
  int8_t move_timer = 0;
  Traffic enemies;
  Traffic gold;

  constexpr int8_t spawn_interval() const { return static_cast<int8_t>(10 - level(kTopLevel)); }
  constexpr int8_t move_interval() const { return static_cast<int8_t>(5 - level(kTopLevel) / 2); }

  void Fields(auto& field) {
    Progress::Fields(field);
    field("player", player);
    field("spawn_timer", spawn_timer, 0, 10);
    field("move_timer", move_timer, 0, 5);
    field("enemies", enemies);
    field("gold", gold);
  }
};

inline void SetUp(State& state) {
  state.spawn_timer = state.spawn_interval();
  state.move_timer = state.move_interval();
}

// A new thing enters one of the empty lanes, if there is any.
inline void Spawn(State& state) {
  const int heading = Coin(state.rng) ? 1 : -1;
  Traffic& things = Third(state.rng) ? state.gold : state.enemies;
  std::array<int, kLanes> empty{};
  int count = 0;
  for (int y = kFirstLane; y <= kLastLane; ++y) {
    empty[count] = y;
    count += !(state.enemies.HasInRow(y) || state.gold.HasInRow(y));
  }
  if (count > 0) things.Add(Cell::At(EntryColumn(heading), empty[state.rng.Below(count)]), heading);
}

inline void Touch(State& state, Outcome& outcome) {
  outcome.points += state.gold.Take(state.player);
  outcome.fatal |= state.enemies.Has(state.player);
}

inline Outcome Play(State& state, Action action) {
  Outcome outcome;
  if (state.spawn_timer == 0) {
    state.spawn_timer = state.spawn_interval();
    Spawn(state);
  }
  state.player.Move(action, kFirstLane, kLastLane);
  Touch(state, outcome);
  if (state.move_timer == 0) {
    state.move_timer = state.move_interval();
    state.enemies.Move();
    state.gold.Move();
    Touch(state, outcome);
  }
  Tick(state.spawn_timer);
  Tick(state.move_timer);
  if (state.status.steps % kStepsPerLevel == 0) state.RaiseLevel();
  return outcome;
}

struct Game : GameBase<State> {
  static constexpr Description kDescription = Describe({
      .name = "minatar_asterix",
      .title = "MinAtarAsterix",
      .summary = "Collect the gold that crosses the field, and dodge the enemies",
      .channels = kChannels,
      .rules = kRules,
      .object_kinds = kObjectKinds,
      .causes = kCauses,
      .display_title = "MinAtar Asterix",
      .minimal_actions = kSomeActions<kNoop, kLeft, kUp, kRight, kDown>,
  });

  static void Observe(const State& state, auto& out) {
    out.Cell(kPlayerChannel, state.player.x, state.player.y);
    out.Rows(kEnemyChannel, state.enemies.cells().rows);
    out.Rows(kTrailChannel, (state.enemies.trails() | state.gold.trails()).rows);
    out.Rows(kGoldChannel, state.gold.cells().rows);
    out.Focus(state.player.x, state.player.y);
  }

  static int ObjectRows(const FieldShape& field);
  static void ListObjects(const State& state, ObjectWriter& out);
};

}  // namespace gridcade::minatar_asterix
