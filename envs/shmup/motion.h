// Places and movement in the shooting games, and the rule for when the ship touches something.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "envs/obs/bit_planes.h"

namespace gridcade::shmup {

inline constexpr int kCellPixels = 20;
inline constexpr int kFramesPerStep = 5;
inline constexpr int kCellUnits = 8;  // What flies at a slant moves in eighths of a cell.

// Shots outrun the ship, which moves one cell a step.
inline constexpr int kShotRowsPerStep = 2;
// Enemies enter in the row above this one, so they never appear on the ship.
inline constexpr int kShipTopRow = 1;
// What sinks slowly does so by one row in this many steps.
inline constexpr int kBeats = 4;

struct Cell {
  int8_t x = 0;
  int8_t y = 0;

  constexpr Cell() = default;
  constexpr Cell(int column, int row)
      : x(static_cast<int8_t>(column)), y(static_cast<int8_t>(row)) {}

  // One number for the cell. Sums of keys are equal only if sums of cells are.
  constexpr int key() const { return x + y * 256; }

  friend constexpr bool operator==(Cell a, Cell b) { return a.key() == b.key(); }
  friend constexpr Cell operator+(Cell a, Cell b) { return {a.x + b.x, a.y + b.y}; }

  void Fields(auto& field) {
    field("x", x, 0, kMaxSide - 1);
    field("y", y, 0, kMaxSide - 1);
  }
};

constexpr bool Contains(const FieldShape& field, Cell cell) {
  return gridcade::Contains(field, cell.x, cell.y);
}

// The distance is counted in steps of the ship.
constexpr int Distance(Cell a, Cell b) {
  return std::max({a.x - b.x, b.x - a.x, a.y - b.y, b.y - a.y});
}

// A point in straight flight. Coordinates wrap at 256 units, so leaving the field by any edge
// gives a column or a row that is too large.
struct Mover {
  uint8_t x = 0;  // Units.
  uint8_t y = 0;
  int8_t dx = 0;  // Units a step.
  int8_t dy = 0;

  // Starts in the middle of a cell, so that paths to the left and right mirror each other.
  static constexpr Mover From(Cell cell, int dx, int dy) {
    return {static_cast<uint8_t>(cell.x * kCellUnits + kCellUnits / 2 - (dx < 0)),
            static_cast<uint8_t>(cell.y * kCellUnits + kCellUnits / 2), static_cast<int8_t>(dx),
            static_cast<int8_t>(dy)};
  }

  constexpr Cell cell() const { return {x / kCellUnits, y / kCellUnits}; }
  constexpr Mover After(int steps) const {
    return {static_cast<uint8_t>(x + steps * dx), static_cast<uint8_t>(y + steps * dy), dx, dy};
  }

  void Fields(auto& field) {
    field("x", x);
    field("y", y);
    field("dx", dx, -kCellUnits, kCellUnits);
    field("dy", dy, -kShotRowsPerStep * kCellUnits, kCellUnits);
  }
};

// Where one step took something.
struct Hop {
  Cell from;
  Cell to;

  void Fields(auto& field) {
    field("from", from);
    field("to", to);
  }
};

// The ship's next step. Against an edge it slides.
constexpr Hop Fly(const FieldShape& field, Cell from, Cell direction) {
  return {from,
          {std::min(std::max(from.x + direction.x, 0), field.width - 1),
           std::min(std::max(from.y + direction.y, kShipTopRow), field.height - 1)}};
}

// The ship moves first. It touches a thing if it flies into the thing's cell, if the thing then
// flies into its cell, or if the two cross at a corner. So nothing slips through it.
constexpr bool Touches(Hop ship, Hop thing) {
  const bool rams = ship.to == thing.from;
  const bool is_struck = ship.to == thing.to;
  const bool crosses = ship.from.key() + ship.to.key() == thing.from.key() + thing.to.key();
  return rams | is_struck | crosses;
}

// Moves something that flies no more than a cell a step, and says whether the ship touches it.
constexpr bool MoveAndTouch(Mover& thing, Hop ship) {
  const Mover before = thing;
  thing = before.After(1);
  // Nearly everything ends too far from the ship to need the whole rule.
  const unsigned column = thing.x - (ship.to.x - 1) * kCellUnits;
  const unsigned row = thing.y - (ship.to.y - 1) * kCellUnits;
  const bool near = std::max(column & 0xff, row & 0xff) < 3 * kCellUnits;
  return near && Touches(ship, {before.cell(), thing.cell()});
}

constexpr bool Contains(const FieldShape& field, Mover mover) {
  return mover.x < field.width * kCellUnits && mover.y < field.height * kCellUnits;
}

// Drawing needs the centre of a thing before and after the last step, in pixels.
struct Pixel {
  int x = 0;
  int y = 0;
};
struct Glide {
  Pixel from;
  Pixel to;
};

constexpr Pixel CentreOf(Cell cell) {
  return {cell.x * kCellPixels + kCellPixels / 2, cell.y * kCellPixels + kCellPixels / 2};
}
constexpr Glide GlideOf(Hop hop) { return {CentreOf(hop.from), CentreOf(hop.to)}; }
constexpr Glide GlideOf(Mover mover) {
  const auto pixels = [](int units) { return units * kCellPixels / kCellUnits; };
  return {{pixels(mover.x - mover.dx), pixels(mover.y - mover.dy)},
          {pixels(mover.x), pixels(mover.y)}};
}

// What sinks a row at beat 0 is drawn sinking evenly. This is how far it then is below the centre
// of its cell. It was kSinkPixelsPerStep higher a step ago.
inline constexpr int kSinkPixelsPerStep = kCellPixels / kBeats;
constexpr int SinkPixels(int beat) {
  return beat * kSinkPixelsPerStep - (kBeats - 1) * kSinkPixelsPerStep / 2;
}

}  // namespace gridcade::shmup
