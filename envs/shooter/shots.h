// The ship's shots. The three that are fired together stay in one row, and are kept together.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "envs/core/list.h"
#include "envs/shmup/actions.h"
#include "envs/shooter/enemies.h"

namespace gridcade::shooter {

inline constexpr int kDriftUnits = 2;  // An outer shot drifts this far in a step.
inline constexpr int kMaxShotSteps = (kHeight - 1) / shmup::kShotRowsPerStep;
// The gun can't fire more before the first has left the field.
inline constexpr int kMaxSpreads = kMaxShotSteps / shmup::kReloadSteps + 1;

// Columns that an outer shot has drifted after `age` steps.
constexpr int Drift(int age) {
  return (age * kDriftUnits + shmup::kCellUnits / 2) / shmup::kCellUnits;
}

// The columns of three shots, by their age and by which are flying. The gun's is kMaxDrift.
inline constexpr int kAllFlying = 0b111;
inline constexpr int kMaxDrift = Drift(kMaxShotSteps + 1);
inline constexpr auto kShapes = [] {
  std::array<std::array<uint8_t, kAllFlying + 1>, kMaxShotSteps + 2> shapes{};
  for (int age = 0; age <= kMaxShotSteps + 1; ++age) {
    for (int flying = 0; flying <= kAllFlying; ++flying) {
      for (const int side : {-1, 0, 1}) {
        shapes[age][flying] |= ((flying >> (side + 1)) & 1) << (kMaxDrift + side * Drift(age));
      }
    }
  }
  return shapes;
}();

// Three shots, on sides -1, 0 and 1 of the column that they were fired from.
struct Spread {
  Cell gun;
  uint8_t age = 0;
  uint8_t flying = kAllFlying;  // Bit side + 1 is cleared when that shot hits.

  constexpr int row() const { return gun.y - age * shmup::kShotRowsPerStep; }
  constexpr Cell cell(int side) const { return {gun.x + side * Drift(age), row()}; }
  constexpr bool Flies(int side) const { return (flying >> (side + 1)) & 1; }

  // The columns of the shots that are flying, now or after one step.
  constexpr BitRow Columns(int steps = 0) const {
    return (uint64_t{kShapes[age + steps][flying]} << gun.x >> kMaxDrift) & FirstBits(kWidth);
  }

  void Fields(auto& field) {
    field("gun", gun);
    field("age", age, 0, kMaxShotSteps + 1);
    field("flying", flying, 0, kAllFlying);
  }
};

struct Shots {
  List<Spread, kMaxSpreads> spreads;

  constexpr void Fire(Cell gun) { spreads.Add({gun}); }

  // Each shot stops at the first enemy in its own cell or in those that it passes, and there calls
  // on_hit(cell), which may remove the enemy.
  constexpr void Move(const Enemies& enemies, auto on_hit) {
    spreads.Update([&](Spread& spread) {
      BitRow ahead = 0;
      for (int rows = 1; rows <= shmup::kShotRowsPerStep; ++rows) {
        ahead |= enemies.Row(std::max(spread.row() - rows, 0));
      }
      if ((enemies.Row(spread.row()) & spread.Columns()) | (ahead & spread.Columns(1))) {
        Strike(spread, enemies, on_hit);
      }
      ++spread.age;
      return spread.row() >= 0;
    });
  }

  // Lists each shot in the field as a point in flight, for drawing.
  constexpr List<Mover, 3 * kMaxSpreads> Each() const {
    List<Mover, 3 * kMaxSpreads> shots;
    for (const Spread& spread : spreads) {
      for (const int side : {0, -1, 1}) {
        if (!spread.Flies(side) || !Contains(kField, spread.cell(side))) continue;
        shots.Add(Mover::From(spread.gun, side * kDriftUnits,
                              -shmup::kShotRowsPerStep * shmup::kCellUnits)
                      .After(spread.age));
      }
    }
    return shots;
  }

  void Fields(auto& field) { field("spreads", spreads); }

 private:
  static constexpr void Strike(Spread& spread, const Enemies& enemies, auto on_hit) {
    for (const int side : {0, -1, 1}) {
      for (int rows = 0; rows <= shmup::kShotRowsPerStep && spread.Flies(side); ++rows) {
        const Cell cell = {spread.gun.x + side * Drift(spread.age + (rows > 0)),
                           spread.row() - rows};
        if (!Contains(kField, cell) || !enemies.Has(cell)) continue;
        on_hit(cell);
        spread.flying &= ~(1 << (side + 1));
      }
    }
  }
};

}  // namespace gridcade::shooter
