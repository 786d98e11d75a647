// MinAtar's Space Invaders, which draws no random numbers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "envs/minatar/minatar.h"

namespace gridcade::minatar_space_invaders {

using namespace minatar;

inline constexpr std::string_view kRules = R"(
Space Invaders. The field is 10 x 10 cells. The cannon moves a cell a step along the bottom row, or
fires, once in five steps. Shots move a row a step. Shooting an alien pays 1.

A wave of 24 aliens marches from side to side, and drops a row at each edge. It marches faster when
few are left, and in later waves. Every ten steps, the lowest alien of the column nearest the cannon
fires. A life is lost if a shot or an alien touches the cannon, or if the aliens drop from the
bottom row.
)";

enum Channel : uint8_t {
  kCannonChannel,
  kAlienChannel,
  kLeftwardChannel,
  kRightwardChannel,
  kShotChannel,
  kBombChannel,
};
inline constexpr std::array<Named, 6> kChannels = {{
    {"cannon", "the player", PlaneKind::kPlayer, role::kPlayer, 'A'},
    {"alien", "aliens", PlaneKind::kMany, role::kTargets, 'W'},
    {"alien_left", "aliens, if they head left", PlaneKind::kTracked, 0, '<'},
    {"alien_right", "aliens, if they head right", PlaneKind::kTracked, 0, '>'},
    {"friendly_bullet", "the player's shots", PlaneKind::kTracked, role::kShots, '|'},
    {"enemy_bullet", "the aliens' shots", PlaneKind::kTracked, role::kThreats, '*'},
}};

enum ObjectKind : uint8_t { kCannonObject = 1, kAlienObject, kShotObject, kBombObject };
inline constexpr std::array<Named, 4> kObjectKinds = {{
    {"cannon", "the steps until it can fire"},
    {"alien", "its heading times the steps to its next move"},
    {"shot", "0"},
    {"enemy_shot", "0"},
}};

inline constexpr int kTopLevel = 6;
inline constexpr int kGunSteps = 5;
inline constexpr int kBombSteps = 10;
inline constexpr Grid kWave = {{0xfc, 0xfc, 0xfc, 0xfc}};

enum Cause : uint8_t { kBulletCause, kAlienCause };
inline constexpr std::array<Named, 2> kCauses = {{
    {"bullet", "an alien's shot hit the cannon"},
    {"alien", "the aliens reached the cannon, or landed"},
}};

struct State : Progress {
  Cell cannon = {5, kLast};
  int8_t heading = -1;
  int8_t gun_timer = 0;
  int8_t march_timer = 0;
  int8_t bomb_timer = kBombSteps;
  Cell marched;  // How far the aliens have come, round the field. It names them in obs=objects.
  Grid aliens = kWave;
  Grid shots;
  Grid bombs;  // The aliens' shots.

  constexpr int march_interval() const { return 12 - level(kTopLevel); }
  constexpr bool aliens_at_edge() const { return aliens.columns() >> EntryColumn(-heading) & 1; }

  void Fields(auto& field) {
    Progress::Fields(field);
    field("cannon", cannon);
    field("heading", heading, -1, 1);
    field("gun_timer", gun_timer, 0, kGunSteps);
    field("march_timer", march_timer, 0, 12);
    field("bomb_timer", bomb_timer, 0, kBombSteps);
    field("marched", marched);
    field("aliens", aliens);
    field("shots", shots);
    field("bombs", bombs);
  }
};

inline void SetUp(State& state) { state.march_timer = static_cast<int8_t>(state.march_interval()); }

inline void March(State& state, Outcome& outcome) {
  state.march_timer = static_cast<int8_t>(std::min(state.aliens.count(), state.march_interval()));
  if (state.aliens_at_edge()) {
    const BitRow landed = state.aliens.rows.back();
    outcome.LoseIf(landed != 0, kAlienCause);
    state.aliens.Drop(landed);
    state.heading = static_cast<int8_t>(-state.heading);
    state.marched.y = static_cast<int8_t>((state.marched.y + 1) % kSide);
  } else {
    state.aliens = state.aliens.Moved(state.heading);
    state.marched.x = static_cast<int8_t>((state.marched.x + kSide + state.heading) % kSide);
  }
  outcome.LoseIf(state.aliens.Has(state.cannon), kAlienCause);
}

// The bomb falls from the lowest alien of the nearest column, which is the left one of two.
inline void DropBomb(State& state) {
  state.bomb_timer = kBombSteps;
  const BitRow columns = state.aliens.columns();
  for (int away = 0; away < kSide; ++away) {
    for (const int x : {state.cannon.x - away, state.cannon.x + away}) {
      if (!OnField(x) || (columns >> x & 1) == 0) continue;
      Cell lowest = Cell::At(x, kLast);
      while (!state.aliens.Has(lowest)) --lowest.y;
      return state.bombs.Add(lowest);
    }
  }
}

inline Outcome Play(State& state, Action action) {
  Outcome outcome;
  if (action == kFire && state.gun_timer == 0) {
    state.gun_timer = kGunSteps;
    state.shots.Add(state.cannon);
  }
  state.cannon.MoveAcross(action);
  state.shots.Raise();
  state.bombs.Drop(0);
  outcome.LoseIf(state.bombs.Has(state.cannon), kBulletCause);
  outcome.LoseIf(state.aliens.Has(state.cannon), kAlienCause);
  if (state.march_timer == 0) March(state, outcome);
  if (state.bomb_timer == 0) DropBomb(state);
  const Grid hits = state.aliens & state.shots;
  if (hits.columns() != 0) {
    outcome.points = hits.count();
    state.aliens = state.aliens ^ hits;
    state.shots = state.shots ^ hits;
  }
  Tick(state.gun_timer);
  Tick(state.march_timer);
  Tick(state.bomb_timer);
  if (state.aliens.columns() == 0) {
    state.aliens = kWave;
    state.RaiseLevel();
  }
  return outcome;
}

struct Game : GameBase<State> {
  static constexpr Description kDescription = Describe({
      .name = "minatar_space_invaders",
      .title = "MinAtarSpaceInvaders",
      .summary = "Shoot the marching aliens before they land",
      .channels = kChannels,
      .rules = kRules,
      .object_kinds = kObjectKinds,
      .causes = kCauses,
      .display_title = "MinAtar Space Invaders",
      .minimal_actions = kSomeActions<kNoop, kLeft, kRight, kFire>,
  });

  static void Observe(const State& state, auto& out) {
    out.Cell(kCannonChannel, state.cannon.x, state.cannon.y);
    out.Rows(kAlienChannel, state.aliens.rows);
    out.Rows(state.heading < 0 ? kLeftwardChannel : kRightwardChannel, state.aliens.rows);
    out.Rows(kShotChannel, state.shots.rows);
    out.Rows(kBombChannel, state.bombs.rows);
    out.Focus(state.cannon.x, state.cannon.y);
  }

  static int ObjectRows(const FieldShape& field);
  static void ListObjects(const State& state, ObjectWriter& out);
};

}  // namespace gridcade::minatar_space_invaders
