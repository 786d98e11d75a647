// The `view` option: a square of recorded planes, as a packed observation.
#pragma once

#include <array>
#include <cstdint>

#include "envs/base/platform.h"
#include "envs/obs/bit_planes.h"
#include "envs/obs/packed.h"

namespace gridcade {

// A square laid on a field. Where the field wraps it repeats, and elsewhere the rest is empty.
struct Square {
  FieldShape field;
  int left;  // The field's column and row at the square's first cell.
  int top;
  int side;
};

// Any square, a row at a time.
inline void CropByRows(const BitPlanes& planes, const Square& square, uint8_t* out) {
  const auto [field, left, top, side] = square;
  const auto wrapped = [](int place, int size) { return (place % size + size) % size; };
  // Multiplying a row by this lays its copies side by side, with the square's first cell at bit 32.
  uint64_t tiling = 0;
  const int first = field.wraps_x ? -wrapped(left, field.width) : -left;
  for (int x = first; x < side && (field.wraps_x || x == first); x += field.width) {
    if (x >= -kMaxSide) tiling |= uint64_t{1} << (x + kMaxSide);
  }
  PackedWriter writer(planes.counts(), {side, side}, out);
  for (int y = 0; y < side; ++y) {
    const int from = field.wraps_y ? wrapped(top + y, field.height) : top + y;
    if (!Contains(field, 0, from)) continue;
    for (int channel = 0; channel < planes.num_channels() - 1; ++channel) {
      const uint64_t tiled = planes.rows_of(channel)[from] * tiling >> kMaxSide;
      const BitRow row = static_cast<BitRow>(tiled) & FirstBits(side);
      writer.Rows(channel, {&row, 1}, y);
    }
  }
}

// Whether CropByPlanes can: the square is near the field, shows no cell twice, and is large enough
// that what a plane writes too much stays within the next.
constexpr bool CanCropByPlanes(const Square& square) {
  const auto [field, left, top, side] = square;
  return side > 8 && left > -side && left < field.width && top > -side && top < field.height &&
         (!field.wraps_x || side <= field.width) && (!field.wraps_y || side <= field.height);
}

// The same result, in loops of fixed length and with no branch, which compilers turn into a few
// vector operations for each plane.
template <class Row, bool WrapsY>
GRIDCADE_INLINE void CropByPlanes(const BitPlanes& planes, const Square& square, uint8_t* out) {
  constexpr int kRows = 8 * sizeof(Row);
  const auto [field, left, top, side] = square;
  // On each axis the square shows at most two copies of the field.
  const int other_top = top + (top < 0 ? field.height : -field.height);
  const int shift_up = left < 0 ? -left : field.width - left;
  const int shift_down = left < 0 ? left + field.width : left;
  const BitRow keep_up = FirstBits(side) * (((left < 0) | field.wraps_x) & (shift_up < kMaxSide));
  const BitRow keep_down = FirstBits(side) * ((left >= 0) | field.wraps_x);
  std::array<BitRow, kRows> shown;
  std::array<BitRow, kRows> other_shown;
  for (int y = 0; y < kRows; ++y) {
    shown[y] = 0 - BitRow{(top + y >= 0) && (top + y < field.height) && (y < side)};
    other_shown[y] =
        0 - BitRow{(other_top + y >= 0) && (other_top + y < field.height) && (y < side)};
  }
  const int count = planes.num_channels() - 1;
  for (int channel = 0; channel < count; ++channel) {
    const BitRow* rows = planes.rows_of(channel);
    std::array<Row, kRows> cropped;
    for (int y = 0; y < kRows; ++y) {
      BitRow row = rows[top + y] & shown[y];
      if constexpr (WrapsY) row |= rows[other_top + y] & other_shown[y];
      cropped[y] = static_cast<Row>((row << (shift_up & 31) & keep_up) |
                                    (row >> (shift_down & 31) & keep_down));
    }
    CopyItems<Row>(out + channel * side * sizeof(Row), cropped.data(), kRows);
  }
}

// Into cleared memory. The gauges are drawn to the square's width.
GRIDCADE_INLINE void PackSquare(const BitPlanes& planes, const Square& square, uint8_t* out) {
  if (!CanCropByPlanes(square)) {
    CropByRows(planes, square, out);
  } else if (PackedRowBytes(square.side) == sizeof(uint16_t)) {
    square.field.wraps_y ? CropByPlanes<uint16_t, true>(planes, square, out)
                         : CropByPlanes<uint16_t, false>(planes, square, out);
  } else {
    square.field.wraps_y ? CropByPlanes<uint32_t, true>(planes, square, out)
                         : CropByPlanes<uint32_t, false>(planes, square, out);
  }
  const PlaneCounts counts = planes.counts();
  PackedWriter writer(counts, {square.side, square.side}, out);
  for (int gauge = 0; gauge < counts.gauges; ++gauge) {
    writer.Gauge(gauge, planes.reading(gauge).value, planes.reading(gauge).max);
  }
}

// The square of a view, or for a `view` of 0 the largest, with the field in its top left corner.
constexpr Square SquareOf(const BitPlanes& planes, int view) {
  const FieldShape& field = planes.field();
  if (view == 0) return {{field.width, field.height}, 0, 0, kMaxSide};
  return {field, planes.focus().x - view / 2, planes.focus().y - view / 2, view};
}

}  // namespace gridcade
