// A maze as bit rows: which cells have an exit in each direction. Exits are mutual, and one that
// leaves the field comes back in on the far side.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "envs/core/game.h"

namespace gridcade::maze {

// Ghosts break ties in this order. The action for a direction is its value plus one.
enum Direction : uint8_t { kUp, kLeft, kDown, kRight };
inline constexpr std::array<Direction, 4> kDirections = {kUp, kLeft, kDown, kRight};

constexpr Direction Reverse(Direction direction) { return static_cast<Direction>(direction ^ 2); }
inline constexpr std::array<int8_t, 4> kStepX = {0, -1, 0, 1};
inline constexpr std::array<int8_t, 4> kStepY = {-1, 0, 1, 0};
constexpr int StepX(Direction direction) { return kStepX[direction]; }
constexpr int StepY(Direction direction) { return kStepY[direction]; }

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

  friend constexpr bool operator==(Cell a, Cell b) {
    return std::bit_cast<uint16_t>(a) == std::bit_cast<uint16_t>(b);
  }

  void Fields(auto& field) {
    field("x", x, 0, kMaxSide - 1);
    field("y", y, 0, kMaxSide - 1);
  }
};

// `condition ? yes : no` with no branch, for conditions that a processor can't predict.
constexpr int Select(bool condition, int yes, int no) {
  return no ^ ((yes ^ no) & -int{condition});
}
constexpr Cell Select(bool condition, Cell yes, Cell no) {
  return std::bit_cast<Cell>(static_cast<uint16_t>(
      Select(condition, std::bit_cast<uint16_t>(yes), std::bit_cast<uint16_t>(no))));
}

// A set of cells.
struct Cells {
  std::array<BitRow, kMaxSide> rows{};

  constexpr bool Has(Cell cell) const { return (rows[cell.y] >> cell.x) & 1; }
  constexpr void Add(Cell cell) { rows[cell.y] |= BitRow{1} << cell.x; }
  constexpr void Remove(Cell cell) { rows[cell.y] &= ~(BitRow{1} << cell.x); }

  constexpr Cells Without(const Cells& other) const {
    Cells rest;
    for (int y = 0; y < kMaxSide; ++y) rest.rows[y] = rows[y] & ~other.rows[y];
    return rest;
  }
  constexpr bool HasAll(const Cells& other) const { return other.Without(*this) == Cells{}; }

  constexpr int Count() const {
    int count = 0;
    for (const BitRow row : rows) count += std::popcount(row);
    return count;
  }

  // Visits the cells in reading order.
  constexpr void ForEach(const auto& visit) const {
    for (int8_t y = 0; y < kMaxSide; ++y) {
      for (BitRow row = rows[y]; row != 0; row &= row - 1) {
        visit(Cell{static_cast<int8_t>(std::countr_zero(row)), y});
      }
    }
  }

  friend constexpr bool operator==(const Cells&, const Cells&) = default;

  void Fields(auto& field) { field("rows", rows); }
};

struct Maze {
  std::array<Cells, 4> exits{};  // Indexed by Direction.
  int8_t width = 1;
  int8_t height = 1;

  constexpr bool HasExit(Cell cell, Direction direction) const {
    return exits[direction].Has(cell);
  }

  // Bit d is set if the cell has an exit in Direction d.
  constexpr unsigned ExitsOf(Cell cell) const {
    const auto bit = [&](Direction direction) {
      return unsigned{HasExit(cell, direction)} << direction;
    };
    return bit(kUp) | bit(kLeft) | bit(kDown) | bit(kRight);
  }

  // The cells that have an exit.
  constexpr Cells Corridors() const {
    Cells corridors;
    for (const Cells& cells : exits) {
      for (int y = 0; y < kMaxSide; ++y) corridors.rows[y] |= cells.rows[y];
    }
    return corridors;
  }

  // The next cell in a direction, around the edges, whether or not an exit leads there.
  constexpr Cell Neighbour(Cell cell, Direction direction) const {
    return Wrap(cell.x + StepX(direction), cell.y + StepY(direction));
  }

  // The cell at a place that is at most one step outside the field.
  constexpr Cell Wrap(int x, int y) const {
    const auto wrap = [](int value, int size) {
      if (static_cast<unsigned>(value) >= static_cast<unsigned>(size)) [[unlikely]] {
        value = value < 0 ? size - 1 : 0;
      }
      return static_cast<int8_t>(value);
    };
    return {wrap(x, width), wrap(y, height)};
  }

  // Whether some exit leaves by the sides, or by the top and the bottom.
  constexpr bool WrapsX() const {
    BitRow any = 0;
    for (const BitRow row : exits[kLeft].rows) any |= row;
    return any & 1;
  }
  constexpr bool WrapsY() const { return exits[kUp].rows[0] != 0; }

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

// Gives a plane writer four channels of exits, from `first_channel` on, in the order of Direction.
void ObserveExits(const Maze& maze, int first_channel, auto& out) {
  for (int direction = kUp; direction <= kRight; ++direction) {
    out.Rows(first_channel + direction, maze.exits[direction].rows);
  }
}

}  // namespace gridcade::maze
