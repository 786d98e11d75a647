// The shooter's field, and the enemies that zigzag down it.
#pragma once

#include "envs/shmup/actions.h"
#include "envs/shmup/layer.h"
#include "envs/shmup/motion.h"

namespace gridcade::shooter {

using shmup::Cell;
using shmup::Hop;
using shmup::kBeats;
using shmup::kReloadSteps;
using shmup::Mover;

inline constexpr int kWidth = 30;  // Cells of shmup::kCellPixels.
inline constexpr int kHeight = 21;
inline constexpr FieldShape kField = {kWidth, kHeight};

using Layer = shmup::Layer<kWidth, kHeight>;

// Enemies, by the side that they are heading for. They all sink a row at beat 0, and move a
// column at each other beat.
struct Enemies {
  Layer left;
  Layer right;

  constexpr BitRow Row(int y) const { return left.rows[y] | right.rows[y]; }
  constexpr bool Has(Cell cell) const { return (Row(cell.y) >> cell.x) & 1; }

  // An enemy that would leave by a side turns around instead.
  constexpr void Move(int beat) {
    if (beat == 0) {
      left.Sink();
      right.Sink();
      return;
    }
    constexpr BitRow kFirstColumn = 1;
    constexpr BitRow kLastColumn = BitRow{1} << (kWidth - 1);
    for (int y = 0; y < kHeight; ++y) {
      const BitRow leftward = left.rows[y];
      const BitRow rightward = right.rows[y];
      left.rows[y] = leftward >> 1 | (rightward & kLastColumn);
      right.rows[y] = (rightward & ~kLastColumn) << 1 | (leftward & kFirstColumn);
    }
  }

  // Returns how many were in the cell: two if they were passing each other.
  constexpr int Remove(Cell cell) {
    const int count = left.Has(cell) + right.Has(cell);
    left.Remove(cell);
    right.Remove(cell);
    return count;
  }

  void Fields(auto& field) {
    field("left", left);
    field("right", right);
  }
};

}  // namespace gridcade::shooter
