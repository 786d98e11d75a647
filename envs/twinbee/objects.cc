// obs=objects: the ship, its options, the boss, the bomb, and then rows for each other kind.
#include "envs/shmup/objects.h"

#include "envs/twinbee/twinbee.h"

namespace gridcade::twinbee {
namespace {

using shmup::Flying;

constexpr int kBossObjectRow = 1 + kMaxOptions;
constexpr int kBombRow = kBossObjectRow + 1;
// The ship's three guns and the options', for as many volleys as can be in the air.
constexpr int kMaxShots =
    (3 + kMaxOptions) * (kHeight / (shmup::kShotRowsPerStep * kReloadSteps) + 1);
constexpr SharedRows kBellRows = {kBombRow + 1, kMaxBells};
constexpr SharedRows kCloudRows = {kBellRows.end(), kMaxClouds};
constexpr SharedRows kTurretRows = {kCloudRows.end(), kMaxTurrets};
constexpr SharedRows kEnemyRows = {kTurretRows.end(), kMaxEnemies};
constexpr SharedRows kBulletRows = {kEnemyRows.end(), kMaxBullets};
constexpr SharedRows kShotRows = {kBulletRows.end(), kMaxShots};

// Gives a key to things that keep their column and have all moved down `rows` rows since step 0.
uint32_t KeyOf(Cell cell, int64_t rows) {
  return static_cast<uint8_t>(cell.y - rows) * kWidth + cell.x;
}

void ListScenery(const State& state, ObjectWriter& out) {
  const int dy = state.beat == kBeats - 1 ? kObjectParts : 0;
  const int64_t sinks = state.status.steps / kBeats;
  for (const Cell cloud : state.clouds) {
    out.Follow(kCloudRows, KeyOf(cloud, sinks), {kCloudObject, cloud.x, cloud.y, 0, dy});
  }
  for (const Cell turret : state.turrets) {
    out.Follow(kTurretRows, KeyOf(turret, sinks), {kTurretObject, turret.x, turret.y, 0, dy});
  }
  const Bomb& bomb = state.bomb;
  if (bomb.steps > 0) out.Put(kBombRow, {kBombObject, bomb.mark.x, bomb.mark.y, 0, dy, bomb.steps});
}

void ListFliers(const State& state, ObjectWriter& out) {
  if (state.boss.present()) {
    out.Put(kBossObjectRow, Flying(kBossObject, BossCourse(state.boss.body), state.boss.health));
  }
  for (const Bell& bell : state.bells) {
    Bell next = bell;
    Move(next);
    const Mover course = {bell.body.x, bell.body.y, 0, next.body.dy};
    out.Follow(kBellRows, bell.serial << 8 | bell.body.x, Flying(kBellObject, course, bell.hits));
  }
  for (const Enemy& enemy : state.enemies) {
    const Formation& formation = state.formations[enemy.formation];
    const int progress = static_cast<int>(formation.pattern) + 8 * formation.shot;
    const auto entered = static_cast<uint8_t>(state.status.steps - enemy.age);
    out.Follow(kEnemyRows, entered, Flying(kEnemyObject, enemy.course(), progress));
  }
  for (const Mover bullet : state.bullets) {
    out.Follow(kBulletRows, shmup::KeyOf(bullet, state.status), Flying(kBulletObject, bullet));
  }
}

}  // namespace

int Game::ObjectRows(const FieldShape& /*field*/) { return kShotRows.end(); }

void Game::ListObjects(const State& state, ObjectWriter& out) {
  out.Put(0, shmup::Hopping(kShipObject, state.history.Ship(), state.twin_gun + 2 * state.shield));
  for (int k = 1; k <= state.options; ++k) {
    out.Put(k, shmup::Hopping(kOptionObject, state.history.Option(k), k));
  }
  ListScenery(state, out);
  ListFliers(state, out);
  const int risen = shmup::kShotRowsPerStep * shmup::ShotSteps(state.status);
  state.shots.ForEach([&](Cell shot) {
    out.Follow(kShotRows, KeyOf(shot, -risen),
               {kShotObject, shot.x, shot.y, 0, -shmup::kShotRowsPerStep * kObjectParts});
  });
}

}  // namespace gridcade::twinbee
