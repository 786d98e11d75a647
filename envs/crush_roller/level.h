// A Crush Roller level: a maze with two bridges, and the two layers that they make.
//
// A bridge's deck is the cells between its ends. They are straight road, or crossings where another
// road passes under. Nobody turns on a deck's cell, so a mover's heading says which layer it is on.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "envs/maze/flood.h"
#include "envs/maze/mover.h"

namespace gridcade::crush_roller {

using maze::Cell;
using maze::Cells;
using maze::Direction;
using maze::Maze;
using maze::Mover;

inline constexpr int kStandardSide = 16;  // The built-in and generated levels have this side.
inline constexpr int kFish = 2;
inline constexpr int kMinDeckCells = 2;  // A roller needs room to go.

// Each axis has one bridge, so an Axis also says which bridge or roller is meant.
using maze::Axis;
using maze::AxisOf;
using maze::ExitsAlong;
using maze::kAllExits;
using maze::kAxes;
using maze::kEastWest;
using maze::kNorthSouth;

constexpr Axis Across(Axis axis) { return static_cast<Axis>(axis ^ 1); }
// A cell's row on the north-south axis, and its column on the other.
constexpr int Along(Axis axis, Cell cell) { return axis == kEastWest ? cell.x : cell.y; }
// The cell `count` cells south or east, with no wrapping.
constexpr Cell Slid(Cell cell, Axis axis, int count) {
  (axis == kEastWest ? cell.x : cell.y) += static_cast<int8_t>(count);
  return cell;
}

constexpr unsigned ExitMask(Direction direction) { return 1U << direction; }
constexpr bool HasSeveral(unsigned exits) { return (exits & (exits - 1)) != 0; }
// The first direction in a mask that has one.
constexpr Direction FirstExit(unsigned exits) {
  return static_cast<Direction>(std::countr_zero(exits));
}

struct Bridge {
  // The ends of the deck, which are the cells just inside the bridge's ends and the roller's range.
  Cell first;  // The north or west one.
  Cell last;

  // The bridge along `axis` between two ends, the north or west one first.
  static constexpr Bridge Between(Axis axis, Cell from, Cell to) {
    return {Slid(from, axis, 1), Slid(to, axis, -1)};
  }

  constexpr bool Covers(Cell cell) const {
    return (cell.x >= first.x) & (cell.x <= last.x) & (cell.y >= first.y) & (cell.y <= last.y);
  }

  friend constexpr bool operator==(const Bridge&, const Bridge&) = default;

  void Fields(auto& field) {
    field("first", first);
    field("last", last);
  }
};

// A set of stretches of road, on both layers.
struct Roads {
  // The crossings' lower roads, by the bridge above. Bit i is the one at place i Along the bridge.
  std::array<BitRow, 2> under{};
  Cells top;  // What is seen from above: the decks, and every road that is under no bridge.

  constexpr int Count() const {
    return top.Count() + std::popcount(under[kNorthSouth]) + std::popcount(under[kEastWest]);
  }

  friend constexpr bool operator==(const Roads&, const Roads&) = default;

  void Fields(auto& field) {
    field("under", under);
    field("top", top);
  }
};

// Where a Roads keeps one stretch of road.
struct Spot {
  Cell cell;
  bool under = false;
  Axis bridge = kNorthSouth;  // The one above, if there is one.

  constexpr auto& RowIn(auto& roads) const {
    return under ? roads.under[bridge] : roads.top.rows[cell.y];
  }
  constexpr BitRow bit() const { return BitRow{1} << (under ? Along(bridge, cell) : cell.x); }
  constexpr bool IsIn(const Roads& roads) const { return (RowIn(roads) & bit()) != 0; }
};

struct Level {
  std::array<Bridge, 2> bridges{};  // Indexed by Axis. They share no cell.
  Cell start;                       // The player's.
  std::array<Cell, kFish> homes{};  // Where each fish comes out.
  bool wraps_x = false;
  bool wraps_y = false;
  Cells decks;  // The cells that the bridges cover.
  Maze maze;    // A crossing has all four exits here. ExitsFor knows better.

  // The mask of the directions that belong to a mover's layer.
  constexpr unsigned LayerOf(const Mover& mover) const {
    return maze::Select(decks.Has(mover.at), ExitsAlong(AxisOf(mover.heading)), kAllExits);
  }
  // The exits that a mover may take.
  constexpr unsigned ExitsFor(const Mover& mover) const {
    return maze.ExitsOf(mover.at) & LayerOf(mover);
  }
  // The exits that an enemy may take, since it never turns back.
  constexpr unsigned ExitsAhead(const Mover& mover) const {
    return ExitsFor(mover) & ~ExitMask(Reverse(mover.heading));
  }

  constexpr bool IsOnBridge(const Mover& mover) const {
    return bridges[AxisOf(mover.heading)].Covers(mover.at);
  }
  constexpr bool IsUnderBridge(const Mover& mover) const {
    return bridges[Across(AxisOf(mover.heading))].Covers(mover.at);
  }

  constexpr Spot SpotOf(const Mover& mover) const {
    return {mover.at, IsUnderBridge(mover), Across(AxisOf(mover.heading))};
  }

  // Whether a mover may start in a cell: it has to be a road with only one layer.
  constexpr bool IsPlainRoad(Cell cell) const {
    return maze.ExitsOf(cell) != 0 && !decks.Has(cell);
  }

  // Whether two movers are in one cell and on one layer.
  constexpr bool Touch(const Mover& one, const Mover& other) const {
    return one.at == other.at && IsUnderBridge(one) == IsUnderBridge(other);
  }

  // The cell of a bridge's deck at `place` Along it.
  constexpr Cell DeckCell(Axis axis, int place) const {
    return Slid(bridges[axis].first, axis, place - Along(axis, bridges[axis].first));
  }

  constexpr Cell RollerStart(Axis axis) const {
    return axis == kEastWest ? bridges[axis].first : bridges[axis].last;
  }

  // Every stretch of road that has to be painted.
  constexpr Roads AllRoads() const {
    Roads roads;
    roads.top = maze.Corridors();
    const int row = bridges[kEastWest].first.y;
    roads.under[kEastWest] = maze.exits[maze::kUp].rows[row] & DeckPlaces(kEastWest);
    for (int y = bridges[kNorthSouth].first.y; y <= bridges[kNorthSouth].last.y; ++y) {
      roads.under[kNorthSouth] |= BitRow{maze.HasExit(DeckCell(kNorthSouth, y), maze::kLeft)} << y;
    }
    return roads;
  }

  // Bit i is set if a bridge's deck has a cell at place i Along it.
  constexpr BitRow DeckPlaces(Axis axis) const {
    return FirstBits(Along(axis, bridges[axis].last) + 1) &
           ~FirstBits(Along(axis, bridges[axis].first));
  }

  friend constexpr bool operator==(const Level&, const Level&) = default;

  void Fields(auto& field) {
    field("bridges", bridges);
    field("start", start);
    field("homes", homes);
    field("wraps_x", wraps_x);
    field("wraps_y", wraps_y);
    field("decks", decks);
    field("maze", maze);
  }
};

// A level with all that follows from its map, and with the player and the fish at their default
// places: the player at the bottom centre, the fish towards the top corners. The bridges must be
// free of faults.
Level MakeLevel(const Maze& maze, const std::array<Bridge, 2>& bridges);

// Why a level can't be played.
struct Fault {
  Cell cell;
  const char* cause;
};

// Takes any bridges, and a maze that passes CheckMaze.
std::optional<Fault> FindBridgeFault(const Maze& maze, const std::array<Bridge, 2>& bridges);
// Finds a dead end, or a road that the player can't reach.
std::optional<Fault> FindRoadFault(const Level& level);
// Calls Require for all that a level must satisfy.
void CheckLevel(const Level& level);

}  // namespace gridcade::crush_roller
