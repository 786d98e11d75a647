// Flood fill over both layers of any level. It does as wave.h does, on rows in memory.
#pragma once

#include <bit>

#include "envs/base/platform.h"
#include "envs/crush_roller/level.h"

namespace gridcade::crush_roller {

// With n vectors, vector k holds rows k, k + n, k + 2n and k + 3n, so that a move up or down is
// mostly a change of vector. The wave may spill outside the maze, where no exit lets it go on.
class LargeFlood {
 public:
  // Where a cell is kept.
  struct Place {
    int vector;
    int lane;
    int x;
  };

  GRIDCADE_INLINE explicit LargeFlood(const Level& level)
      : count_((level.maze.height + 3) / 4),
        last_(PlaceOf({static_cast<int8_t>(level.maze.width - 1),
                       static_cast<int8_t>(level.maze.height - 1)})) {
    for (int k = 0; k < count_; ++k) {
      const auto gathered = [&](const Cells& cells) {
        const BitRow* rows = &cells.rows[k];
        return Rows{rows[0], rows[count_], rows[2 * count_], rows[3 * count_]};
      };
      const auto& exits = level.maze.exits;
      vectors_[k] = {
          {gathered(exits[0]), gathered(exits[1]), gathered(exits[2]), gathered(exits[3])},
          gathered(level.decks),
          {}};
    }
  }

  constexpr Place PlaceOf(Cell cell) const { return {cell.y % count_, cell.y / count_, cell.x}; }

  // Stops the wave from leaving a cell by some of its exits. It can still come in there.
  GRIDCADE_INLINE void Close(Place place, unsigned exits) {
    for (int exit = maze::kUp; exit <= maze::kRight; ++exit) {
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
    const Rows top = Leaving(0, maze::kUp);
    const Rows bottom = Leaving(count_ - 1, maze::kDown);
    const Rows wrapped_up = InLane(last_, top[0]);
    Rows from_above = {Leaving(last_.vector, maze::kDown)[last_.lane], bottom[0], bottom[1],
                       bottom[2]};
    for (int k = 0; k < count_; ++k) {
      const Rows from_below =
          k + 1 < count_ ? Leaving(k + 1, maze::kUp) : Rows{top[1], top[2], top[3], 0};
      const Rows left = Leaving(k, maze::kLeft);
      const Rows right = Leaving(k, maze::kRight);
      const Rows along = from_above | from_below;
      const Rows across = left >> 1 | left << last_.x | right << 1 | right >> last_.x;
      const Rows turning = (along | across) & ~vectors_[k].decks;
      from_above = Leaving(k, maze::kDown);
      vectors_[k].wave[kNorthSouth] = along | turning;
      vectors_[k].wave[kEastWest] = across | turning;
    }
    Vector& last = vectors_[last_.vector];
    last.wave[kNorthSouth] |= wrapped_up;
    last.wave[kEastWest] |= wrapped_up & ~last.decks;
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
    Rows wave[2];  // By Axis.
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

}  // namespace gridcade::crush_roller
