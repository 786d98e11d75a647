#include "envs/twinbee/twinbee.h"

#include <optional>

#include "envs/twinbee/stage.h"
#include "envs/twinbee/weapons.h"

namespace gridcade::twinbee {
namespace {

void Note(State& state, EventKind kind, Cell cell, int value = 0) {
  state.events.Add(state.status, kind, cell.x, cell.y, value);
}

void Scroll(State& state) {
  state.beat = (state.beat + 1) % kBeats;
  if (state.beat != 0) return;
  const auto sink = [](Cell& cell) { return ++cell.y < kHeight; };
  state.clouds.Update(sink);
  state.turrets.Update(sink);
  state.bomb.mark.y += state.bomb.mark.y < kHeight - 1;
}

void FireAtShip(State& state, Cell ship) {
  for (int chances = FireChances(state.status.stage); chances > 0; --chances) {
    const int enemy = state.rng.Below(kFireOdds);
    const int turret = enemy - state.enemies.size();
    if (turret >= state.turrets.size()) continue;
    shmup::FireBullet(state.bullets,
                      turret < 0 ? state.enemies[enemy].body.cell() : state.turrets[turret], ship);
  }
}

// Returns what hit the ship, if anything. An enemy that it touches is destroyed, for no points.
std::optional<Cause> MoveEnemiesAndBullets(State& state, Hop ship) {
  bool hit = false;
  state.enemies.Update([&](Enemy& enemy) {
    enemy.body = enemy.course();
    const bool touched = MoveAndTouch(enemy.body, ship);
    Steer(enemy, state.formations[enemy.formation]);
    if (!touched) return Contains(kField, enemy.body);
    Note(state, EventKind::kEnemyKilled, ship.to);
    hit = true;
    return false;
  });
  FireAtShip(state, ship.to);
  const bool shot = shmup::MoveBullets(state.bullets, kField, ship);
  if (!hit && !shot) return std::nullopt;
  return hit ? kEnemyCause : kBulletCause;
}

// Returns whether its body or its blast took a life. No shield stops those.
bool MoveBoss(State& state, Cell ship) {
  Boss& boss = state.boss;
  const Cell from = boss.body.cell();
  boss.body = BossCourse(boss.body).After(1);
  const Cell cell = boss.body.cell();
  if (--boss.fuse == 0) {
    Note(state, EventKind::kBossBlast, cell);
    return true;
  }
  if (boss.fuse % BossReloadSteps(state.status.stage) == 0 &&
      Distance(cell, ship) >= shmup::kMinFiringCells) {
    for (const int side : {0, -1, 1}) {
      shmup::FireBullet(state.bullets, cell, ship + Cell(side * kFanColumns, 0));
    }
  }
  return BossCovers(from, ship) || BossCovers(cell, ship);
}

Points CatchBell(State& state, Colour colour) {
  if (colour == Colour::kYellow) {
    const Points points = kChainPoints[state.chain];
    state.chain += state.chain < kMaxChain;
    return Pay(state, EventKind::kBellPaid, state.ship(), points);
  }
  state.twin_gun |= colour == Colour::kWhite;
  state.options += colour == Colour::kGreen && state.options < kMaxOptions;
  state.shield |= colour == Colour::kRed;
  Note(state, EventKind::kPowerUp, state.ship(), static_cast<int>(colour));
  return 0;
}

Points MoveBells(State& state, Hop ship) {
  Points points = 0;
  state.bells.Update([&](Bell& bell) {
    const Cell from = bell.body.cell();
    Move(bell);
    if (Touches(ship, {from, bell.body.cell()})) {
      points += CatchBell(state, bell.colour());
      return false;
    }
    const bool dropped = !Contains(kField, bell.body.cell());
    if (dropped) state.chain = 0;
    return !dropped;
  });
  return points;
}

void LoseShield(State& state) {
  Note(state, EventKind::kShieldLost, state.ship());
  state.shield = false;
  state.bullets.Clear();
}

// The next life starts with no enemy or bullet in the air, and with the boss's whole fuse.
void LoseLife(State& state, Cause cause) {
  Note(state, EventKind::kShipLost, state.ship());
  state.status.LoseLife(cause);
  state.boss.fuse = kFuseSteps;
  if (state.status.over()) return;
  state.history = History();
  state.options -= state.options > 0;
  state.twin_gun = false;
  state.shield = false;
  state.chain = 0;
  state.reload = 0;
  state.shots = {};
  state.enemies.Clear();
  state.bullets.Clear();
  state.formations[state.newest_formation].waiting = 0;
}

}  // namespace

Game::Config Game::Configure(const GameOptions& options) { return {options.at("start_options")}; }

void Game::Reset(const Config& config, const Level& level, State& state) {
  state.level = level;
  state.options = static_cast<uint8_t>(config.start_options);
}

Points Game::Step(State& state, Action action) {
  const Hop ship = shmup::Fly(kField, state.ship(), shmup::DirectionOf(action));
  state.history.Push(ship.to);
  Scroll(state);
  const bool crushed = state.boss.present() && MoveBoss(state, ship.to);
  const std::optional<Cause> hit = MoveEnemiesAndBullets(state, ship);
  if (crushed) {
    LoseLife(state, state.boss.fuse == 0 ? kBlastCause : kBossCause);
    return 0;
  }
  if (hit && !state.shield) {
    LoseLife(state, *hit);
    return 0;
  }
  if (hit) LoseShield(state);
  Points points = MoveBells(state, ship);
  if (shmup::PullTrigger(state.reload, action)) FireGuns(state);
  points += MoveShots(state);
  points += MoveBomb(state, action == kBomb);
  AdvanceStage(state);
  if (state.shots.rows[0] != 0) points += HitEnemies(state);  // One may have entered on a shot.
  return points;
}

void Game::Check(const State& state) {
  const auto require_in_field = [](Cell cell) {
    Require(Contains(kField, cell), "everything is in the field");
  };
  for (const Cell cell : state.history.ring) shmup::RequireShipInField(kField, cell);
  for (const Cell cloud : state.clouds) require_in_field(cloud);
  for (const Cell turret : state.turrets) require_in_field(turret);
  for (const Mover bullet : state.bullets) require_in_field(bullet.cell());
  for (const Enemy& enemy : state.enemies) require_in_field(enemy.body.cell());
  for (const Bell& bell : state.bells) require_in_field(bell.body.cell());
  require_in_field(state.bomb.from);
  require_in_field(state.bomb.mark);

  const Boss& boss = state.boss;
  require_in_field(boss.body.cell());
  Require(boss.present() == (state.clock == kApproachSteps), "the boss ends the stage");
  Require(boss.health <= boss.full_health, "the boss has gained no health");
  Require(boss.fuse > 0 || !boss.present(), "the boss's fuse is still burning");
}

}  // namespace gridcade::twinbee
