// A maze as bit rows: which cells have an exit in each direction. Exits are mutual, and one that
// leaves the field comes back in on the far side.
#pragma once

#include <array>
#include <cstdint>

#include "envs/core/game.h"

namespace gridcade::maze {

// In the order in which ghosts break ties. The action for a direction is its value plus one.
enum Direction : uint8_t { kUp, kLeft, kDown, kRight };
inline constexpr std::array kDirections = {kUp, kLeft, kDown, kRight};

constexpr Direction Reverse(Direction direction) { return static_cast<Direction>(direction ^ 2); }
constexpr int StepX(Direction direction) { return (direction == kRight) - (direction == kLeft); }
constexpr int StepY(Direction direction) { return (direction == kDown) - (direction == kUp); }

inline constexpr std::array<Named, 5> kActions = {{
    {"noop", "keep going"},
    {"up", "turn north"},
    {"left", "turn west"},
    {"down", "turn south"},
    {"right", "turn east"},
}};

constexpr Action ActionFor(Direction direction) { return static_cast<Action>(direction + 1); }

struct Cell {
  int8_t x = 0;
  int8_t y = 0;

  friend constexpr bool operator==(Cell, Cell) = default;

  void Fields(auto& field) {
    field("x", x, 0, kMaxSide - 1);
    field("y", y, 0, kMaxSide - 1);
  }
};

// A set of cells.
struct Cells {
  std::array<BitRow, kMaxSide> rows{};

  constexpr bool Has(Cell cell) const { return (rows[cell.y] >> cell.x) & 1; }
  constexpr void Add(Cell cell) { rows[cell.y] |= BitRow{1} << cell.x; }
  constexpr void Remove(Cell cell) { rows[cell.y] &= ~(BitRow{1} << cell.x); }

  friend constexpr bool operator==(const Cells&, const Cells&) = default;

  void Fields(auto& field) { field("rows", rows); }
};

struct Maze {
  std::array<Cells, 4> exits{};  // By Direction.
  int8_t width = 1;
  int8_t height = 1;

  constexpr bool HasExit(Cell cell, Direction direction) const {
    return exits[direction].Has(cell);
  }

  // Bit d is set if the cell has an exit in Direction d.
  constexpr unsigned ExitsOf(Cell cell) const {
    unsigned mask = 0;
    for (const Direction direction : kDirections) {
      mask |= static_cast<unsigned>(HasExit(cell, direction)) << direction;
    }
    return mask;
  }

  // The next cell in a direction, around the edges, whether or not an exit leads there.
  constexpr Cell Neighbour(Cell cell, Direction direction) const {
    const auto wrap = [](int value, int size) {
      return static_cast<int8_t>(value < 0 ? size - 1 : value == size ? 0 : value);
    };
    return {wrap(cell.x + StepX(direction), width), wrap(cell.y + StepY(direction), height)};
  }

  // Opens the way between a cell and its neighbour.
  constexpr void Join(Cell cell, Direction direction) {
    exits[direction].Add(cell);
    exits[Reverse(direction)].Add(Neighbour(cell, direction));
  }

  friend constexpr bool operator==(const Maze&, const Maze&) = default;

  void Fields(auto& field) {
    field("exits", exits);
    field("width", width, 1, kMaxSide);
    field("height", height, 1, kMaxSide);
  }
};

}  // namespace gridcade::maze
