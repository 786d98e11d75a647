#include "envs/shooter/shooter.h"

#include <bit>
#include <optional>

namespace gridcade::shooter {
namespace {

constexpr int kEntrySteps = 3;
constexpr int kVolleySteps = 6;
constexpr int kHardestStage = 40;

// Enemies that enter every kEntrySteps, in eighths: 1/2 at stage 1, 3/4 at stage 3, 2 at stage 8.
constexpr int kEighths = 8;
constexpr int EntryEighths(int stage) {
  stage = std::min(stage, kHardestStage);
  return 3 + stage + stage * stage / 12;
}

// An enemy's chance to join a volley, in twelfths: 1/3 at stage 3, and 1/2 from stage 5 on.
constexpr int kTwelfths = 12;
constexpr int FireTwelfths(int stage) { return std::min(stage + 1, kTwelfths / 2); }

void Note(State& state, EventKind kind, Cell cell, Points points = 0) {
  state.events.Add(state.status, kind, cell.x, cell.y, points);
}

void AdvanceClock(State& state) {
  if (++state.clock < kStageSteps) return;
  state.clock = 0;
  state.status.NextStage();
}

// The enemy in a cell, or the two that are passing there. Returns the points paid.
Points Destroy(State& state, Cell cell, Points each) {
  const int count = state.enemies.Remove(cell);
  Note(state, EventKind::kEnemyKilled, cell, count * each);
  if (count > 1) state.events.Tally(EventKind::kEnemyKilled);
  return count * each;
}

// Destroys any enemy in the ship's cell, for no points. Returns whether there was one.
bool Ram(State& state) {
  if (!state.enemies.Has(state.ship.to)) return false;
  Destroy(state, state.ship.to, 0);
  return true;
}

// Enemies fire from the lowest row up, so that a full list leaves out the farthest ones.
void FireVolley(State& state) {
  const int chance = FireTwelfths(state.status.stage);
  uint32_t rows = 0;
  for (int y = 0; y < kHeight; ++y) rows = rows << 1 | (state.enemies.Row(y) != 0);
  for (; rows != 0 && !state.bullets.full(); rows &= rows - 1) {
    const int y = kHeight - 1 - std::countr_zero(rows);
    for (BitRow row = state.enemies.Row(y); row != 0; row &= row - 1) {
      if (!state.rng.Chance(chance, kTwelfths)) continue;
      shmup::FireBullet(state.bullets, {std::countr_zero(row), y}, state.ship.to);
    }
  }
}

// Returns what hit the ship, if anything.
std::optional<Cause> MoveEnemiesAndBullets(State& state) {
  bool hit = Ram(state);
  state.enemies.Move(state.beat());
  hit |= Ram(state);
  if (state.clock % kVolleySteps == 0) FireVolley(state);
  const bool shot = shmup::MoveBullets(state.bullets, kField, state.ship);
  if (!hit && !shot) return std::nullopt;
  return hit ? kEnemyCause : kBulletCause;
}

void LoseShield(State& state) {
  Note(state, EventKind::kShieldLost, state.ship.to);
  --state.shields;
  state.bullets.Clear();
}

void LoseLife(State& state, Cause cause) {
  Note(state, EventKind::kShipLost, state.ship.to);
  state.status.LoseLife(cause);
  if (state.status.over()) return;
  state.ship = {kStart, kStart};
  state.shields = state.shields_per_life;
  state.reload = 0;
  state.enemies = {};
  state.shots = {};
  state.bullets.Clear();
}

Points MoveShotsAndKill(State& state) {
  Points points = 0;
  state.shots.Move(state.enemies, [&](Cell cell) { points += Destroy(state, cell, kKillPoints); });
  return points;
}

int NextPlace(State& state) {
  if (!state.level.scripted) return state.rng.Below(kPlaces);
  const int place = state.level.wave[state.next_in_wave];
  state.next_in_wave = (state.next_in_wave + 1) % kWaveSize;
  return place;
}

// One that has the place and the heading of another adds nothing.
void SendEnemies(State& state) {
  const int eighths = EntryEighths(state.status.stage);
  // A script rounds up on a schedule, as often as chance does.
  const int rounding = state.level.scripted ? state.clock / kEntrySteps * eighths % kEighths
                                            : state.rng.Below(kEighths);
  const int count = (eighths + rounding) / kEighths;
  for (int i = 0; i < count; ++i) {
    const int place = NextPlace(state);
    (place % 2 ? state.enemies.left : state.enemies.right).Add({place / 2, 0});
  }
}

}  // namespace

Game::Config Game::Configure(const GameOptions& options) { return {options.at("shields")}; }

void Game::Reset(const Config& config, const Level& level, State& state) {
  state.level = level;
  state.shields_per_life = static_cast<uint8_t>(config.shields);
  state.shields = state.shields_per_life;
}

Points Game::Step(State& state, Action action) {
  AdvanceClock(state);
  state.ship = shmup::Fly(kField, state.ship.to, shmup::DirectionOf(action));
  if (const std::optional<Cause> hit = MoveEnemiesAndBullets(state)) {
    if (state.shields == 0) {
      LoseLife(state, *hit);
      return 0;
    }
    LoseShield(state);
  }
  if (shmup::PullTrigger(state.reload, action)) state.shots.Fire(state.ship.to);
  if (state.clock % kEntrySteps == 0) SendEnemies(state);
  return MoveShotsAndKill(state);
}

void Game::Check(const State& state) {
  shmup::RequireShipInField(kField, state.ship.from);
  shmup::RequireShipInField(kField, state.ship.to);
  Require(state.shields <= state.shields_per_life, "no shield has been gained");
  for (const Spread& spread : state.shots.spreads) {
    Require(Contains(kField, spread.gun) && spread.row() >= 0, "every shot's row is in the field");
  }
  for (const Mover bullet : state.bullets) {
    Require(Contains(kField, bullet.cell()), "every bullet is in the field");
  }
}

}  // namespace gridcade::shooter
