// obs=objects in each game. The player has the first row. A heading is -1 for left and 1 for right.
#include <bit>
#include <cstdlib>
#include <utility>

#include "envs/minatar/asterix.h"
#include "envs/minatar/breakout.h"
#include "envs/minatar/freeway.h"
#include "envs/minatar/seaquest.h"
#include "envs/minatar/space_invaders.h"

namespace gridcade {
namespace minatar {
namespace {

void ForEachCell(const Grid& grid, const auto& visit) {
  for (int y = 0; y < kSide; ++y) {
    for (BitRow row = grid.rows[y]; row != 0; row &= row - 1) visit(std::countr_zero(row), y);
  }
}

void ForEachThing(const Traffic& traffic, const auto& visit) {
  ForEachCell(traffic.leftward, [&](int x, int y) { visit(x, y, -1); });
  ForEachCell(traffic.rightward, [&](int x, int y) { visit(x, y, 1); });
}

// One that moves across when its timer is 0.
Object Crossing(int kind, int x, int y, int heading, int timer) {
  return {kind, x, y, (timer == 0) * heading * kObjectParts, 0, heading * (timer + 1)};
}

// Something that moves a cell in every step keeps its line and its start on that line.
uint32_t KeyOfShot(const Status& status, int line, int place, int heading) {
  const auto start = static_cast<uint8_t>(place - heading * status.steps);
  return (start * kSide + line) * 2 + (heading > 0);
}

}  // namespace
}  // namespace minatar

namespace minatar_asterix {

// A row for each lane.
int Game::ObjectRows(const FieldShape& /*field*/) { return 1 + kLanes; }

void Game::ListObjects(const State& state, ObjectWriter& out) {
  out.Put(0, {kPlayerObject, state.player.x, state.player.y});
  for (const ObjectKind kind : {kEnemyObject, kGoldObject}) {
    ForEachThing(kind == kGoldObject ? state.gold : state.enemies, [&](int x, int y, int heading) {
      out.Put(std::clamp(y, kFirstLane, kLastLane),
              Crossing(kind, x, y, heading, state.move_timer));
    });
  }
}

}  // namespace minatar_asterix

namespace minatar_breakout {

// The ball, and then a row for each place of a brick.
int Game::ObjectRows(const FieldShape& /*field*/) { return 2 + kBrickRows * kSide; }

void Game::ListObjects(const State& state, ObjectWriter& out) {
  out.Put(0, {kPaddleObject, state.paddle.x, state.paddle.y});
  out.Put(1, {kBallObject, state.ball.x, state.ball.y, state.dx * kObjectParts,
              state.dy * kObjectParts, state.touched});
  for (int place = 0; place < kBrickRows * kSide; ++place) {
    const Cell cell = Cell::At(place % kSide, kFirstBrickRow + place / kSide);
    if (state.bricks.Has(cell)) out.Put(2 + place, {kBrickObject, cell.x, cell.y});
  }
}

}  // namespace minatar_breakout

namespace minatar_freeway {

int Game::ObjectRows(const FieldShape& /*field*/) { return 1 + kLanes; }

void Game::ListObjects(const State& state, ObjectWriter& out) {
  out.Put(0, {.kind = kChickenObject, .x = kColumn, .y = state.row, .state = state.wait_timer});
  const Cars& cars = state.cars;
  for (int lane = 0; lane < kLanes; ++lane) {
    Object car =
        Crossing(kCarObject, cars.x[lane], kFirstLane + lane, cars.heading[lane], cars.timer[lane]);
    car.state = cars.heading[lane] * (cars.slowness[lane] + 1);
    out.Put(1 + lane, car);
  }
}

}  // namespace minatar_freeway

namespace minatar_seaquest {
namespace {

// These rows follow those of the player, the oxygen and the divers held.
constexpr SharedRows kShotRows = {3, 2};
constexpr SharedRows kDiverRows = {kShotRows.end(), kMaxDivers};
constexpr SharedRows kEnemyRows = {kDiverRows.end(), kMaxEnemies};
constexpr SharedRows kEnemyShotRows = {kEnemyRows.end(), kMaxEnemies};

}  // namespace

int Game::ObjectRows(const FieldShape& /*field*/) { return kEnemyShotRows.end(); }

void Game::ListObjects(const State& state, ObjectWriter& out) {
  out.Put(0, {kPlayerObject, state.player.x, state.player.y, 0, 0, state.heading});
  out.Put(1, {kOxygenObject, 0, kLast, 0, 0, state.oxygen});
  out.Put(2, {kHeldObject, kLast, kLast, 0, 0, std::max<int>(state.held, INT16_MIN)});
  const auto follow_shots = [&](SharedRows rows, ObjectKind kind, const Traffic& shots) {
    ForEachThing(shots, [&](int x, int y, int heading) {
      out.Follow(rows, KeyOfShot(state.status, y, x, heading), Crossing(kind, x, y, heading, 0));
    });
  };
  const auto follow = [&](SharedRows rows, ObjectKind kind, const auto& swimmers) {
    for (const Swimmer& one : swimmers) {
      out.Follow(rows, one.name,
                 Crossing(kind, one.cell.x, one.cell.y, one.heading, one.move_timer));
    }
  };
  follow_shots(kShotRows, kShotObject, state.shots);
  follow(kDiverRows, kDiverObject, state.divers);
  follow(kEnemyRows, kFishObject, state.fish);
  follow(kEnemyRows, kSubmarineObject, state.submarines);
  follow_shots(kEnemyShotRows, kEnemyShotObject, state.enemy_shots);
}

}  // namespace minatar_seaquest

namespace minatar_space_invaders {
namespace {

constexpr SharedRows kAlienRows = {1, kWave.count()};
constexpr SharedRows kShotRows = {kAlienRows.end(), 2};
constexpr SharedRows kBombRows = {kShotRows.end(), 1};

}  // namespace

int Game::ObjectRows(const FieldShape& /*field*/) { return kBombRows.end(); }

void Game::ListObjects(const State& state, ObjectWriter& out) {
  out.Put(0, {kCannonObject, state.cannon.x, state.cannon.y, 0, 0, state.gun_timer});
  const bool drops = state.aliens_at_edge();
  ForEachCell(state.aliens, [&](int x, int y) {
    Object alien = Crossing(kAlienObject, x, y, state.heading, state.march_timer);
    if (drops) alien.dy = std::abs(std::exchange(alien.dx, 0));
    const int column = (x + kSide - state.marched.x) % kSide;
    out.Follow(kAlienRows, (y + kSide - state.marched.y) % kSide * kSide + column, alien);
  });
  const auto follow = [&](SharedRows rows, ObjectKind kind, const Grid& shots, int down) {
    ForEachCell(shots, [&](int x, int y) {
      out.Follow(rows, KeyOfShot(state.status, x, y, down), {kind, x, y, 0, down * kObjectParts});
    });
  };
  follow(kShotRows, kShotObject, state.shots, -1);
  follow(kBombRows, kBombObject, state.bombs, 1);
}

}  // namespace minatar_space_invaders
}  // namespace gridcade
