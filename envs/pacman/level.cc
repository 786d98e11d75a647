#include <algorithm>
#include <array>
#include <bit>

#include "envs/pacman/state.h"

namespace gridcade::pacman {
namespace {

bool HasHouse(const Level& level) {
  const Cell door = level.doors.front();
  const int left = door.x - kHouseWidth / 2;
  if (std::ranges::count(level.doors, door) != kMaxGhosts || left < 0 ||
      left + kHouseWidth > level.maze.width || door.y + kHouseHeight >= level.maze.height) {
    return false;
  }
  const Cells corridors = level.maze.Corridors();
  BitRow used = 0;
  for (int depth = 1; depth <= kHouseHeight; ++depth) used |= corridors.rows[door.y + depth];
  return (used & (FirstBits(kHouseWidth) << left)) == 0;
}

// A breadth-first search from the goal: each cell points back along the exit that found it.
Signposts SignpostsTo(const Maze& maze, Cell goal) {
  Signposts signposts;
  Cells seen;
  std::array<Cell, kMaxSide * kMaxSide> queue;
  seen.Add(goal);
  queue[0] = goal;
  for (int head = 0, tail = 1; head < tail; ++head) {
    for (unsigned exits = maze.ExitsOf(queue[head]); exits != 0; exits &= exits - 1) {
      const auto direction = static_cast<Direction>(std::countr_zero(exits));
      const Cell next = maze.Neighbour(queue[head], direction);
      if (seen.Has(next)) continue;
      seen.Add(next);
      signposts.Point(next, maze::Reverse(direction));
      queue[tail++] = next;
    }
  }
  return signposts;
}

}  // namespace

void Survey(Level& level) {
  level.has_house = HasHouse(level);
  level.wraps_x = level.maze.WrapsX();
  level.wraps_y = level.maze.WrapsY();
  level.num_dots = static_cast<int16_t>(level.dots.Count());
  const Cell door = level.doors.front();
  level.homeward = SignpostsTo(level.maze, door);
  for (Cell cell = door; cell != level.Den(door); ++cell.y) level.homeward.Point(cell, maze::kDown);
}

}  // namespace gridcade::pacman
