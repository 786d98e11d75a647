// A set of cells, for things that are many and all move alike.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "envs/shmup/motion.h"

namespace gridcade::shmup {

template <int Width, int Height>
struct Layer {
  std::array<BitRow, Height> rows{};

  constexpr bool Has(Cell cell) const { return (rows[cell.y] >> cell.x) & 1; }
  constexpr void Add(Cell cell) { rows[cell.y] |= BitRow{1} << cell.x; }
  constexpr void Remove(Cell cell) { rows[cell.y] &= ~(BitRow{1} << cell.x); }
  // Adds the cell and `reach` more on each side, as far as the field goes.
  constexpr void AddSpan(Cell cell, int reach) { rows[cell.y] |= Span(cell.x, reach); }
  static constexpr BitRow Span(int x, int reach) {
    return static_cast<BitRow>(uint64_t{FirstBits(2 * reach + 1)} << x >> reach) & FirstBits(Width);
  }

  // Moves everything down a row. The bottom row leaves.
  constexpr void Sink() {
    std::copy_backward(rows.begin(), rows.end() - 1, rows.end());
    rows[0] = 0;
  }

  // Moves everything up. What passes the top row leaves.
  constexpr void Rise(int count) {
    for (int y = 0; y < Height - count; ++y) rows[y] = rows[y + count];
    std::fill(rows.end() - count, rows.end(), 0);
  }

  // Calls visit(cell) in reading order.
  constexpr void ForEach(auto visit) const {
    for (int y = 0; y < Height; ++y) {
      for (BitRow row = rows[y]; row != 0; row &= row - 1) visit(Cell(std::countr_zero(row), y));
    }
  }

  void Fields(auto& field) { field("rows", rows, 0, FirstBits(Width)); }
};

}  // namespace gridcade::shmup
