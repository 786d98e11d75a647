// obs=objects: the ship, and then rows for its shots, for bullets and for enemies.
#include "envs/shmup/objects.h"

#include "envs/shooter/shooter.h"

namespace gridcade::shooter {
namespace {

constexpr SharedRows kShotRows = {1, 3 * kMaxSpreads};
constexpr SharedRows kBulletRows = {kShotRows.end(), kMaxBullets};
constexpr SharedRows kEnemyRows = {kBulletRows.end(), kMaxSharedRows - kBulletRows.end()};

void ListShots(const State& state, ObjectWriter& out) {
  for (const Spread& spread : state.shots.spreads) {
    const auto fired = static_cast<uint8_t>(shmup::ShotSteps(state.status) - spread.age);
    for (const int side : {-1, 0, 1}) {
      const Cell cell = spread.cell(side);
      if (!spread.Flies(side) || !Contains(kField, cell)) continue;
      const Mover shot =
          Mover::From(spread.gun, side * kDriftUnits, -shmup::kShotRowsPerStep * shmup::kCellUnits);
      out.Follow(kShotRows, fired * 3 + side + 1,
                 shmup::Flying(kShotObject, shot.After(spread.age)));
    }
  }
}

// All enemies move alike, round a lap of there and back, so the place that one would have had at
// step 0 never changes.
void ListEnemies(const State& state, ObjectWriter& out) {
  constexpr int kLap = 2 * kWidth;
  const int64_t sinks = state.status.steps / kBeats;
  const auto across = static_cast<int>((state.status.steps - sinks) % kLap);
  const bool sinks_next = state.beat() == kBeats - 1;
  for (int y = kHeight - 1; y >= 0; --y) {
    for (const int side : {-1, 1}) {
      const Layer& layer = side < 0 ? state.enemies.left : state.enemies.right;
      for (BitRow row = layer.rows[y]; row != 0; row &= row - 1) {
        const int x = std::countr_zero(row);
        const int on_lap = side > 0 ? x : kLap - 1 - x;
        const int key = static_cast<uint8_t>(sinks - y) * kLap + (on_lap + kLap - across) % kLap;
        const int dx = sinks_next || !Contains(kField, x + side, y) ? 0 : side;
        out.Follow(kEnemyRows, key,
                   {kEnemyObject, x, y, dx * kObjectParts, sinks_next * kObjectParts, side});
      }
    }
  }
}

}  // namespace

int Game::ObjectRows(const FieldShape& /*field*/) { return kEnemyRows.end(); }

void Game::ListObjects(const State& state, ObjectWriter& out) {
  out.Put(0, shmup::Hopping(kShipObject, state.ship, state.shields));
  ListShots(state, out);
  for (const Mover bullet : state.bullets) {
    out.Follow(kBulletRows, KeyOf(bullet, state.status), shmup::Flying(kBulletObject, bullet));
  }
  ListEnemies(state, out);
}

}  // namespace gridcade::shooter
