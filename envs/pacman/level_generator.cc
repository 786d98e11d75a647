// Generates a symmetric maze around a house, a tunnel and the player's start.
#include <bit>
#include <cstdint>

#include "envs/maze/generator.h"
#include "envs/pacman/ghosts.h"
#include "envs/pacman/pacman.h"

namespace gridcade::pacman {
namespace {

constexpr int kWidth = Game::kStandardField.width;
constexpr int kHeight = Game::kStandardField.height;
constexpr int kMiddle = kWidth / 2;
constexpr Cell kStart = {kMiddle, 18};

// The road around the house, in steps.
constexpr int kRingWidth = kHouseWidth + 1;
constexpr int kRingHeight = kHouseHeight + 1;
constexpr int kRingLeft = kMiddle - kRingWidth / 2;
constexpr int kFirstDoorRow = 6;
constexpr int kLastDoorRow = 10;

constexpr int kRoadSpacing = 2;
constexpr int kMaxWallBlocks = 5;
constexpr int kCornerRows = 6;  // An energizer is among this many rows at the top or the bottom.

constexpr Cell At(int x, int y) { return {static_cast<int8_t>(x), static_cast<int8_t>(y)}; }
constexpr Cell Mirror(Cell cell) { return At(kWidth - 1 - cell.x, cell.y); }

void LayHouse(maze::Plan& plan, int door_row) {
  for (const int y : {door_row, door_row + kRingHeight}) {
    maze::LayCorridor(plan.laid, At(kRingLeft, y), maze::kRight, kRingWidth);
  }
  for (const int x : {kRingLeft, kRingLeft + kRingWidth}) {
    maze::LayCorridor(plan.laid, At(x, door_row), maze::kDown, kRingHeight);
  }
  for (int depth = 1; depth <= kHouseHeight; ++depth) {
    plan.reserved.rows[door_row + depth] |= FirstBits(kHouseWidth) << (kRingLeft + 1);
  }
}

// The tunnel runs level with the top, the middle or the bottom of the house.
int LayTunnel(maze::Plan& plan, int door_row, Rng& rng) {
  const int y = door_row + kHouseDepth * rng.Below(3);
  maze::LayCorridor(plan.laid, At(kWidth - 1 - kTunnelCells, y), maze::kRight,
                    2 * kTunnelCells + 1);
  for (int x = 0; x < kTunnelCells; ++x) {
    plan.reserved.Add(At(x, y));
    plan.reserved.Add(Mirror(At(x, y)));
  }
  return y;
}

void PlaceDots(Level& level, int tunnel_row) {
  level.dots = level.maze.Corridors();
  level.dots.Remove(level.start);
  for (int depth = 0; depth <= kRingHeight; ++depth) {
    level.dots.rows[level.doors.front().y + depth] &= ~(FirstBits(kRingWidth + 1) << kRingLeft);
  }
  level.dots.rows[tunnel_row] &= FirstBits(kWidth - 2 * kTunnelCells) << kTunnelCells;
}

// A pair on the outermost dots of one row near the top, and another near the bottom.
void PlaceEnergizers(Level& level, Rng& rng) {
  for (const int first_row : {0, kHeight - kCornerRows}) {
    const int y = first_row + rng.Below(kCornerRows);
    const Cell cell = At(std::countr_zero(level.dots.rows[y]), y);
    level.energizers[level.num_energizers++] = cell;
    level.energizers[level.num_energizers++] = Mirror(cell);
  }
}

}  // namespace

Level Game::GenerateLevel(uint64_t number) {
  Rng rng(number);
  maze::Plan plan = {.laid = {.width = kWidth, .height = kHeight},
                     .mirrored = true,
                     .road_spacing = kRoadSpacing,
                     .max_wall_blocks = kMaxWallBlocks,
                     .pockets = false};
  const int door_row = rng.Between(kFirstDoorRow, kLastDoorRow);
  LayHouse(plan, door_row);
  const int tunnel_row = LayTunnel(plan, door_row, rng);
  maze::LayCorridor(plan.laid, At(kStart.x - 1, kStart.y), maze::kRight, 2);

  Level level;
  level.maze = maze::Generate(plan, rng);
  level.start = kStart;
  level.doors.fill(At(kMiddle, door_row));
  level.fruit = At(kMiddle, door_row + kRingHeight);
  PlaceDots(level, tunnel_row);
  PlaceEnergizers(level, rng);
  Survey(level);
  return level;
}

}  // namespace gridcade::pacman
