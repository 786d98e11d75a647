// The ship's guns and bombs, and what they do to what they hit.
#pragma once

#include <algorithm>
#include <bit>

#include "envs/twinbee/flight.h"
#include "envs/twinbee/state.h"

namespace gridcade::twinbee {

inline constexpr Points kEnemyPoints = 100;
inline constexpr Points kFormationPoints = 500;
inline constexpr Points kTurretPoints = 300;
inline constexpr Points kBossHitPoints = 10;
inline constexpr Points kBossPoints = 5000;

// Records an event, and returns its points.
inline Points Pay(State& state, EventKind kind, Cell cell, Points points) {
  state.events.Add(state.status, kind, cell.x, cell.y, points);
  return points;
}

// The twin gun adds a shot from each wing. Guns that share a cell fire one shot between them.
constexpr void FireGuns(State& state) {
  state.shots.AddSpan(state.ship(), state.twin_gun);
  for (int k = 1; k <= state.options; ++k) state.shots.Add(state.history.Option(k).to);
}

// Uses up the shots in a cell and `reach` cells on each side, and returns how many there were.
constexpr int TakeShots(Layer& shots, Cell cell, int reach = 0) {
  int count = 0;
  for (BitRow row = shots.rows[cell.y] & Layer::Span(cell.x, reach); row != 0; row &= row - 1) {
    shots.Remove({std::countr_zero(row), cell.y});
    ++count;
  }
  return count;
}

inline Points HitEnemies(State& state) {
  Points points = 0;
  state.enemies.Update([&](const Enemy& enemy) {
    const Cell cell = enemy.body.cell();
    if (TakeShots(state.shots, cell) == 0) return true;
    points += Pay(state, EventKind::kEnemyKilled, cell, kEnemyPoints);
    uint8_t& shot = state.formations[enemy.formation].shot;
    shot += shot < kFormationSize;
    if (shot == kFormationSize) {
      points += Pay(state, EventKind::kFormationKilled, cell, kFormationPoints);
    }
    return false;
  });
  return points;
}

inline void HitBells(State& state) {
  for (Bell& bell : state.bells) {
    if (TakeShots(state.shots, bell.body.cell()) == 0) continue;
    bell.hits = (bell.hits + 1) % (kColours * kHitsPerColour);
    bell.rise = kBumpSteps;
  }
}

// With the list of bells full, a cloud bursts empty.
inline void HitClouds(State& state) {
  state.clouds.Update([&](Cell cloud) {
    if (TakeShots(state.shots, cloud, kCloudReach) == 0) return true;
    Pay(state, EventKind::kCloudBurst, cloud, 0);
    state.bells.Add(
        {.body = Mover::From(cloud, 0, 0), .rise = kBumpSteps, .serial = state.bells_freed++});
    return false;
  });
}

inline Points HitBoss(State& state) {
  Boss& boss = state.boss;
  const Cell cell = boss.body.cell();
  int hits = 0;
  for (int y = BossTopRow(cell); y <= cell.y; ++y)
    hits += TakeShots(state.shots, {cell.x, y}, kBossReach);
  hits = std::min<int>(hits, boss.health);
  if (hits == 0) return 0;
  boss.health = static_cast<int16_t>(boss.health - hits);
  const Points points = Pay(state, EventKind::kBossHit, cell, hits * kBossHitPoints);
  if (boss.present()) return points;
  state.status.NextStage();
  state.clock = 0;
  state.bullets.Clear();
  return points + Pay(state, EventKind::kBossKilled, cell, kBossPoints);
}

// The cells that a shot is in or is about to pass.
constexpr Layer UnderFire(const Layer& shots) {
  Layer cells = shots;
  for (int rows = 1; rows <= shmup::kShotRowsPerStep; ++rows) {
    for (int y = 0; y + rows < kHeight; ++y) cells.rows[y] |= shots.rows[y + rows];
  }
  return cells;
}

// A shot stops at the first thing in its way.
inline Points MoveShots(State& state) {
  const Layer under_fire = UnderFire(state.shots);
  bool at_enemy = false;
  bool at_bell = false;
  bool at_cloud = false;
  for (const Enemy& enemy : state.enemies) at_enemy |= under_fire.Has(enemy.body.cell());
  for (const Bell& bell : state.bells) at_bell |= under_fire.Has(bell.body.cell());
  for (const Cell cloud : state.clouds) {
    at_cloud |= (under_fire.rows[cloud.y] & Layer::Span(cloud.x, kCloudReach)) != 0;
  }
  if (!(at_enemy | at_bell | at_cloud) && !state.boss.present()) {
    state.shots.Rise(shmup::kShotRowsPerStep);
    return 0;
  }
  Points points = 0;
  for (int rows = 0; rows <= shmup::kShotRowsPerStep; ++rows) {
    if (rows > 0) state.shots.Rise(1);
    if (at_enemy) points += HitEnemies(state);
    if (at_bell || at_cloud) HitBells(state);
    if (at_cloud) HitClouds(state);
    if (state.boss.present()) points += HitBoss(state);
  }
  return points;
}

constexpr Cell BombMark(Cell ship) { return {ship.x, std::max(ship.y - kBombRange, 0)}; }

// One bomb falls at a time.
inline Points MoveBomb(State& state, bool drop) {
  Bomb& bomb = state.bomb;
  if (bomb.steps == 0) {
    if (drop) bomb = {state.ship(), BombMark(state.ship()), kBombSteps};
    return 0;
  }
  if (--bomb.steps > 0) return 0;
  Points points = Pay(state, EventKind::kBombLanded, bomb.mark, 0);
  state.turrets.Update([&](Cell turret) {
    if (Distance(turret, bomb.mark) > kBlastReach) return true;
    points += Pay(state, EventKind::kTurretKilled, turret, kTurretPoints);
    return false;
  });
  return points;
}

}  // namespace gridcade::twinbee
