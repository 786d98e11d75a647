// What a stage sends against the ship, and when.
#pragma once

#include <algorithm>

#include "envs/twinbee/flight.h"
#include "envs/twinbee/state.h"

namespace gridcade::twinbee {

inline constexpr int kCloudSteps = 60;
inline constexpr int kTurretSteps = 40;
inline constexpr int kMemberSteps = 2;  // Between the members of a formation.
inline constexpr int kCalmSteps = 24;   // Before the boss, when no formation starts.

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

inline void StartFormation(State& state) {
  const auto pattern = static_cast<Pattern>(state.rng.Below(static_cast<int>(Pattern::kCount)));
  const int column = state.rng.Between(PathOf(pattern).first_column, PathOf(pattern).last_column);
  state.newest_formation = (state.newest_formation + 1) % kFormations;
  state.formations[state.newest_formation] = {.pattern = pattern,
                                              .mirrored = state.rng.Chance(1, 2),
                                              .column = static_cast<uint8_t>(column),
                                              .waiting = kFormationSize};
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
  const Cell cell = {state.rng.Between(kBossReach, kWidth - 1 - kBossReach), 0};
  state.boss = {Mover::From(cell, 0, kBossUnits), health, health, kFuseSteps};
}

// Nothing new comes while the boss is there, so there is nothing to gain by keeping it alive.
inline void AdvanceStage(State& state) {
  if (state.boss.present()) return;
  if (state.clock % kCloudSteps == 0) {
    state.clouds.Add({state.rng.Between(kCloudReach, kWidth - 1 - kCloudReach), 0});
  }
  if (state.clock % kTurretSteps == kTurretSteps / 4)
    state.turrets.Add({state.rng.Below(kWidth), 0});
  if (state.formation_wait == 0 && state.clock < kApproachSteps - kCalmSteps) StartFormation(state);
  state.formation_wait -= state.formation_wait > 0;
  if ((state.formations[state.newest_formation].waiting > 0) & (state.clock % kMemberSteps == 0)) {
    SendMember(state);
  }
  if (++state.clock == kApproachSteps) SendBoss(state);
}

}  // namespace gridcade::twinbee
