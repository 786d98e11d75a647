// Flood fill on a maze's bit rows. A whole frontier moves in a few vector operations, so no table
// of distances has to be built when the level changes.
#pragma once

#include <bit>

#include "envs/base/platform.h"
#include "envs/maze/maze.h"

namespace gridcade::maze {

enum Axis : uint8_t { kNorthSouth, kEastWest };
inline constexpr std::array<Axis, 2> kAxes = {kNorthSouth, kEastWest};

constexpr Axis AxisOf(Direction direction) { return static_cast<Axis>(direction & 1); }
// An axis's two directions, as a mask like that of Maze::ExitsOf.
constexpr unsigned ExitsAlong(Axis axis) { return 0b0101U << axis; }
inline constexpr unsigned kAllExits = 0b1111;

// The wave can't turn in a cell of `decks`, so a crossing there has two layers, one for each axis.
//
// With n vectors, vector k holds rows k, k + n, k + 2n and k + 3n, so that a move up or down is
// mostly a change of vector. The wave may spill outside the maze, where no exit lets it go on.
class Flood {
 public:
  // Where a cell is kept.
  struct Place {
    int vector;
    int lane;
    int x;
  };

  GRIDCADE_INLINE explicit Flood(const Maze& maze, const Cells& decks = {})
      : count_((maze.height + 3) / 4),
        last_(
            PlaceOf({static_cast<int8_t>(maze.width - 1), static_cast<int8_t>(maze.height - 1)})) {
    for (int k = 0; k < count_; ++k) {
      const auto gathered = [&](const Cells& cells) {
        const BitRow* rows = &cells.rows[k];
        return Rows{rows[0], rows[count_], rows[2 * count_], rows[3 * count_]};
      };
      const auto& exits = maze.exits;
      vectors_[k] = {
          {gathered(exits[0]), gathered(exits[1]), gathered(exits[2]), gathered(exits[3])},
          gathered(decks),
          {}};
    }
  }

  constexpr Place PlaceOf(Cell cell) const { return {cell.y % count_, cell.y / count_, cell.x}; }

  // Stops the wave from leaving a cell by some of its exits. It can still come in there.
  GRIDCADE_INLINE void Close(Place place, unsigned exits) {
    for (int exit = kUp; exit <= kRight; ++exit) {
      Rows& open = vectors_[place.vector].exits[exit];
      open = open & ~InLane(place, (exits >> exit & 1) << place.x);
    }
  }

  // `layer` is a mask of the directions in which the wave may leave.
  GRIDCADE_INLINE void Start(Place place, unsigned layer) {
    for (const Axis axis : kAxes) {
      vectors_[place.vector].wave[axis] =
          InLane(place, BitRow{(layer & ExitsAlong(axis)) != 0} << place.x);
    }
  }

  // Moves the wave to the places that are one move from it.
  GRIDCADE_INLINE void Spread() {
    const Rows top = Leaving(0, kUp);
    const Rows bottom = Leaving(count_ - 1, kDown);
    const Rows wrapped_up = InLane(last_, top[0]);
    Rows from_above = {Leaving(last_.vector, kDown)[last_.lane], bottom[0], bottom[1], bottom[2]};
    for (int k = 0; k < count_; ++k) {
      const Rows from_below =
          k + 1 < count_ ? Leaving(k + 1, kUp) : Rows{top[1], top[2], top[3], 0};
      const Rows left = Leaving(k, kLeft);
      const Rows right = Leaving(k, kRight);
      const Rows along = from_above | from_below;
      const Rows across = left >> 1 | left << last_.x | right << 1 | right >> last_.x;
      const Rows turning = (along | across) & ~vectors_[k].decks;
      from_above = Leaving(k, kDown);
      vectors_[k].wave[kNorthSouth] = along | turning;
      vectors_[k].wave[kEastWest] = across | turning;
    }
    Vector& last = vectors_[last_.vector];
    last.wave[kNorthSouth] |= wrapped_up;
    last.wave[kEastWest] |= wrapped_up & ~last.decks;
  }

  // Adds those places to the wave instead. Returns whether any is new.
  GRIDCADE_INLINE bool Grow() {
    Rows before[kMaxSide / 4][2] = {};
    for (int k = 0; k < count_; ++k) {
      for (const Axis axis : kAxes) before[k][axis] = vectors_[k].wave[axis];
    }
    Spread();
    Rows grown{};
    for (int k = 0; k < count_; ++k) {
      for (const Axis axis : kAxes) {
        grown |= vectors_[k].wave[axis] & ~before[k][axis];
        vectors_[k].wave[axis] |= before[k][axis];
      }
    }
    return (grown[0] | grown[1] | grown[2] | grown[3]) != 0;
  }

  GRIDCADE_INLINE void Fill() {
    while (Grow()) {
    }
  }

  // The cells of the maze from which the wave leads on along an axis.
  GRIDCADE_INLINE Cells CellsAlong(Axis axis) const {
    Cells cells;
    for (int y = 0; y <= last_.lane * count_ + last_.vector; ++y) {
      cells.rows[y] = RowAt(PlaceOf({0, static_cast<int8_t>(y)}), axis) & FirstBits(last_.x + 1);
    }
    return cells;
  }

  // The cells in a place's row from which the wave leads on along an axis.
  GRIDCADE_INLINE BitRow RowAt(Place place, Axis axis) const {
    return vectors_[place.vector].wave[axis][place.lane];
  }

 private:
  using Rows = Simd<BitRow, 16>;

  struct Vector {
    Rows exits[4];
    Rows decks;
    Rows wave[2];  // Indexed by Axis.
  };

  GRIDCADE_INLINE static Rows InLane(Place place, BitRow row) {
    return std::bit_cast<Rows>(Rows{0, 1, 2, 3} == static_cast<BitRow>(place.lane)) & row;
  }
  GRIDCADE_INLINE Rows Leaving(int k, Direction exit) const {
    return vectors_[k].wave[AxisOf(exit)] & vectors_[k].exits[exit];
  }

  int count_;
  Place last_;  // The bottom right corner.
  Vector vectors_[kMaxSide / 4];
};

// The cells that some path joins to `start`, which is one of them.
inline Cells Reachable(const Maze& maze, Cell start) {
  Flood flood(maze);
  flood.Start(flood.PlaceOf(start), kAllExits);
  flood.Fill();
  return flood.CellsAlong(kNorthSouth);
}

}  // namespace gridcade::maze
