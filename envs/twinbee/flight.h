// How enemies, bells and the boss move. None of it is left to chance.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>

#include "envs/twinbee/state.h"

namespace gridcade::twinbee {

// A pattern as it is flown from the left half of the field.
struct Path {
  struct Velocity {
    int8_t dx = 0;  // Units a step.
    int8_t dy = 0;
  };
  struct Leg {
    int steps;
    Velocity velocity;
  };

  int first_column;  // The leader enters between these.
  int last_column;
  int spacing;  // Columns from where one member enters to where the next does.
  std::array<Velocity, kMaxFlightSteps + 1> velocity_at{};  // Indexed by the enemy's age.

  // The legs repeat until the enemy has left the field.
  constexpr Path(int first, int last, int columns, std::initializer_list<Leg> legs)
      : first_column(first), last_column(last), spacing(columns) {
    for (int age = 0; age <= kMaxFlightSteps;) {
      for (const Leg& leg : legs) {
        for (int i = 0; i < leg.steps && age <= kMaxFlightSteps; ++i)
          velocity_at[age++] = leg.velocity;
      }
    }
  }
};

// clang-format off
inline constexpr std::array<Path, static_cast<int>(Pattern::kCount)> kPaths = {{
    /* kSnake */   {0, 7, 0, {{8, {4, 4}}, {8, {-4, 4}}}},
    /* kHook */    {0, 6, 0, {{17, {0, 7}}, {3, {5, 5}}, {5, {7, 0}}, {3, {5, -5}}, {20, {0, -7}}}},
    /* kSlash */   {0, 5, 0, {{1, {4, 6}}}},
    /* kEchelon */ {0, 3, 3, {{1, {0, 4}}}},
    /* kLoop */    {1, 7, 0, {{12, {0, 6}}, {3, {4, 4}}, {3, {6, 0}}, {3, {4, -4}}, {3, {0, -6}},
                              {3, {-4, -4}}, {3, {-6, 0}}, {3, {-4, 4}}, {20, {0, 6}}}},
}};
// clang-format on

constexpr const Path& PathOf(Pattern pattern) { return kPaths[static_cast<int>(pattern)]; }

constexpr void SetCourse(Enemy& enemy, const Formation& formation) {
  const Path::Velocity velocity = PathOf(formation.pattern).velocity_at[enemy.age];
  enemy.next_dx = static_cast<int8_t>(velocity.dx * (1 - 2 * formation.mirrored));
  enemy.next_dy = velocity.dy;
}

// Follows a move.
constexpr void Steer(Enemy& enemy, const Formation& formation) {
  enemy.age += enemy.age < kMaxFlightSteps;
  SetCourse(enemy, formation);
}

inline constexpr int kBellFallUnits = 3;

// A bell that rises waits in the top row that the ship can reach.
constexpr void Move(Bell& bell) {
  const bool has_room = bell.body.cell().y > shmup::kShipTopRow;
  bell.body.dy =
      static_cast<int8_t>(bell.rise > 0 ? -shmup::kCellUnits * has_room : kBellFallUnits);
  bell.body = bell.body.After(1);
  bell.rise -= bell.rise > 0;
}

inline constexpr int kBossUnits = 4;  // A step.
inline constexpr int kBossRow = shmup::kShipTopRow + kBossRows - 1;

// The boss with the velocity of its next step. It comes down to its row, and then sweeps from side
// to side, to the farther one first.
constexpr Mover BossCourse(Mover boss) {
  const Cell cell = boss.cell();
  if (cell.y < kBossRow) return {boss.x, boss.y, 0, kBossUnits};
  const bool wants_left = boss.dx == 0 ? cell.x >= kWidth / 2 : boss.dx < 0;
  const bool left = cell.x > kBossReach && (wants_left || cell.x >= kWidth - 1 - kBossReach);
  return {boss.x, boss.y, static_cast<int8_t>(left ? -kBossUnits : kBossUnits), 0};
}

constexpr int BossTopRow(Cell boss) { return std::max(boss.y - kBossRows + 1, 0); }

constexpr bool BossCovers(Cell boss, Cell cell) {
  return cell.y >= BossTopRow(boss) && cell.y <= boss.y && cell.x >= boss.x - kBossReach &&
         cell.x <= boss.x + kBossReach;
}

}  // namespace gridcade::twinbee
