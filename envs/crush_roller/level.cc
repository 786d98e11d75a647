#include "envs/crush_roller/level.h"

#include <climits>
#include <cstdlib>

#include "envs/maze/text.h"

namespace gridcade::crush_roller {
namespace {

std::optional<Cell> FirstCell(const Cells& cells) {
  for (int8_t y = 0; y < kMaxSide; ++y) {
    if (cells.rows[y] != 0) return Cell{static_cast<int8_t>(std::countr_zero(cells.rows[y])), y};
  }
  return std::nullopt;
}

// Takes from `cells` the one nearest to (x, y). Ties go to the first in reading order.
Cell TakeNearest(Cells& cells, int x, int y) {
  Cell nearest;
  int least = INT_MAX;
  cells.ForEach([&](Cell cell) {
    const int distance = std::abs(cell.x - x) + std::abs(cell.y - y);
    nearest = Select(distance < least, cell, nearest);
    least = std::min(least, distance);
  });
  cells.Remove(nearest);
  return nearest;
}

std::optional<Fault> FindDeckFault(const Maze& maze, Axis axis, const Bridge& bridge) {
  const int cells = Along(axis, bridge.last) - Along(axis, bridge.first) + 1;
  if (cells < kMinDeckCells) {
    return Fault{bridge.first, "a bridge needs two cells between its ends, for its roller"};
  }
  if (Slid(bridge.first, axis, cells - 1) != bridge.last || Along(axis, bridge.first) == 0 ||
      !Inside(maze, Slid(bridge.last, axis, 1))) {
    return Fault{bridge.first, "a bridge must be straight, and have both ends inside the maze"};
  }
  bool crosses = false;
  for (int index = 0; index < cells; ++index) {
    const Cell cell = Slid(bridge.first, axis, index);
    const unsigned exits = maze.ExitsOf(cell);
    if (exits != ExitsAlong(axis) && exits != kAllExits) {
      return Fault{cell, "between a bridge's ends there may only be straight road and '┼'"};
    }
    crosses |= exits == kAllExits;
  }
  if (!crosses) return Fault{bridge.first, "this bridge passes over no road; draw one as '┼'"};
  return std::nullopt;
}

Cells DeadEnds(const Maze& maze) {
  Cells ends;
  for (int y = 0; y < kMaxSide; ++y) {
    BitRow once = 0;
    BitRow twice = 0;
    for (const Cells& exits : maze.exits) {
      twice |= once & exits.rows[y];
      once |= exits.rows[y];
    }
    ends.rows[y] = once & ~twice;
  }
  return ends;
}

// The cells with a road, on either layer, to which no path leads from the player's start.
Cells Unreachable(const Level& level) {
  maze::Flood flood(level.maze, level.decks);
  flood.Start(flood.PlaceOf(level.start), kAllExits);
  flood.Fill();
  Cells missed;
  for (int exit = maze::kUp; exit <= maze::kRight; ++exit) {
    const Cells own = flood.CellsAlong(AxisOf(static_cast<Direction>(exit)));
    for (int y = 0; y < kMaxSide; ++y)
      missed.rows[y] |= level.maze.exits[exit].rows[y] & ~own.rows[y];
  }
  return missed;
}

void RequireNo(const std::optional<Fault>& fault) {
  if (fault) throw std::invalid_argument("at " + ToString(fault->cell) + ", " + fault->cause);
}

}  // namespace

Level MakeLevel(const Maze& maze, const std::array<Bridge, 2>& bridges) {
  Level level;
  level.maze = maze;
  level.bridges = bridges;
  level.wraps_x = maze.WrapsX();
  level.wraps_y = maze.WrapsY();
  for (const Axis axis : kAxes) {
    const Bridge& bridge = bridges[axis];
    for (int place = Along(axis, bridge.first); place <= Along(axis, bridge.last); ++place) {
      level.decks.Add(level.DeckCell(axis, place));
    }
  }
  Cells free = maze.Corridors().Without(level.decks);
  level.start = TakeNearest(free, maze.width / 2, maze.height - 1);
  level.homes[0] = TakeNearest(free, maze.width / 4, maze.height / 4);
  level.homes[1] = TakeNearest(free, maze.width - 1 - maze.width / 4, maze.height / 4);
  return level;
}

std::optional<Fault> FindBridgeFault(const Maze& maze, const std::array<Bridge, 2>& bridges) {
  for (const Axis axis : kAxes) {
    if (const auto fault = FindDeckFault(maze, axis, bridges[axis])) return fault;
  }
  const Cell meeting = {bridges[kNorthSouth].first.x, bridges[kEastWest].first.y};
  for (const Axis axis : kAxes) {
    const Bridge& bridge = bridges[axis];
    const Bridge with_ends = {Slid(bridge.first, axis, -1), Slid(bridge.last, axis, 1)};
    if (with_ends.Covers(meeting) && bridges[Across(axis)].Covers(meeting)) {
      return Fault{meeting, "the two bridges may share no cell but an end"};
    }
  }
  return std::nullopt;
}

std::optional<Fault> FindRoadFault(const Level& level) {
  if (const auto cell = FirstCell(DeadEnds(level.maze))) {
    return Fault{*cell, "this road is a dead end, and fish never turn back"};
  }
  if (const auto cell = FirstCell(Unreachable(level))) {
    return Fault{*cell, "this road can't be reached from the player's start, to be painted"};
  }
  return std::nullopt;
}

void CheckLevel(const Level& level) {
  CheckMaze(level.maze);
  RequireNo(FindBridgeFault(level.maze, level.bridges));
  const Level made = MakeLevel(level.maze, level.bridges);
  Require(level.decks == made.decks, "the decks are those of the bridges");
  Require(level.wraps_x == made.wraps_x && level.wraps_y == made.wraps_y,
          "the level wraps where its maze does");
  Require(level.IsPlainRoad(level.start), "the player starts on a plain road");
  for (const Cell home : level.homes) {
    Require(level.IsPlainRoad(home) && home != level.start,
            "a fish's home is a plain road, and not the player's start");
  }
  RequireNo(FindRoadFault(level));
}

}  // namespace gridcade::crush_roller
