// What a stage sends against the ship, and when.
#pragma once

#include <algorithm>

#include "envs/twinbee/flight.h"
#include "envs/twinbee/state.h"

namespace gridcade::twinbee {

inline constexpr int kCloudSteps = 60;
inline constexpr int kTurretSteps = 40;
inline constexpr int kMemberSteps = 2;  // A formation's members enter this far apart.
inline constexpr int kCalmSteps = 24;   // No formation starts in this time before the boss.

constexpr int FormationSteps(int stage) { return std::max(32 - 2 * stage, 14); }
static_assert(FormationSteps(kMaxStage) > kFormationSize * kMemberSteps);
static_assert(FormationSteps(kMaxStage) * (kFormations - 1) > kMaxFlightSteps);

// In each step, each enemy and turret has this many chances of 1 in kFireOdds to fire.
inline constexpr int kFireOdds = 48;
constexpr int FireChances(int stage) { return std::min((stage + 1) / 2, 8); }
static_assert(kFireOdds >= kMaxEnemies + kMaxTurrets);

constexpr int BossHealth(int stage) { return std::min(20 + 4 * stage * stage, kMaxBossHealth); }
constexpr int BossReloadSteps(int stage) { return std::max(15 - stage, 4); }
inline constexpr int kFanColumns = 3;  // The boss fires at the ship, and this far to each side.

inline Formation DrawFormation(Rng& rng) {
  const auto pattern = static_cast<Pattern>(rng.Below(static_cast<int>(Pattern::kCount)));
  const int column = rng.Between(PathOf(pattern).first_column, PathOf(pattern).last_column);
  return {.pattern = pattern,
          .mirrored = rng.Chance(1, 2),
          .column = static_cast<uint8_t>(column),
          .waiting = kFormationSize};
}

// A column with `reach` more on each side.
inline uint8_t DrawColumn(Rng& rng, int reach) {
  return static_cast<uint8_t>(rng.Between(reach, kWidth - 1 - reach));
}

inline int NextColumn(State& state, uint8_t scripted, int reach) {
  return state.level.scripted ? scripted : DrawColumn(state.rng, reach);
}

inline void StartFormation(State& state) {
  const auto& script = state.level.formations;
  static_assert(kFormations % std::tuple_size_v<decltype(Level::formations)> == 0);
  const Formation formation = state.level.scripted ? script[state.newest_formation % script.size()]
                                                   : DrawFormation(state.rng);
  state.newest_formation = (state.newest_formation + 1) % kFormations;
  state.formations[state.newest_formation] = formation;
  state.formation_wait = static_cast<uint8_t>(FormationSteps(state.status.stage));
}

// A member that finds the list full stays away, and its formation's bonus is lost.
inline void SendMember(State& state) {
  Formation& formation = state.formations[state.newest_formation];
  const int entered = kFormationSize - formation.waiting--;
  const int column = (formation.column + entered * PathOf(formation.pattern).spacing) % kWidth;
  Enemy enemy = {.formation = state.newest_formation};
  SetCourse(enemy, formation);
  enemy.body = Mover::From({formation.mirrored ? kWidth - 1 - column : column, 0}, enemy.next_dx,
                           enemy.next_dy);
  // One that enters straight down starts on the mirror image of the other side's point.
  enemy.body.x -= formation.mirrored && enemy.next_dx == 0;
  state.enemies.Add(enemy);
}

inline void SendBoss(State& state) {
  const auto health = static_cast<int16_t>(BossHealth(state.status.stage));
  const Cell cell = {NextColumn(state, state.level.boss_column, kBossReach), 0};
  state.boss = {Mover::From(cell, 0, kBossUnits), health, health, kFuseSteps};
}

// Nothing new comes while the boss is there, so there is nothing to gain by keeping it alive.
inline void AdvanceStage(State& state) {
  if (state.boss.present()) return;
  static_assert(sizeof(Level::cloud_columns) * kCloudSteps == kApproachSteps);
  static_assert(sizeof(Level::turret_columns) * kTurretSteps == kApproachSteps);
  if (state.clock % kCloudSteps == 0) {
    const uint8_t column = state.level.cloud_columns[state.clock / kCloudSteps];
    state.clouds.Add({NextColumn(state, column, kCloudReach), 0});
  }
  if (state.clock % kTurretSteps == kTurretSteps / 4) {
    const uint8_t column = state.level.turret_columns[state.clock / kTurretSteps];
    state.turrets.Add({NextColumn(state, column, 0), 0});
  }
  if (state.formation_wait == 0 && state.clock < kApproachSteps - kCalmSteps) StartFormation(state);
  state.formation_wait -= state.formation_wait > 0;
  if ((state.formations[state.newest_formation].waiting > 0) & (state.clock % kMemberSteps == 0)) {
    SendMember(state);
  }
  if (++state.clock == kApproachSteps) SendBoss(state);
}

}  // namespace gridcade::twinbee
