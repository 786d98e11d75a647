// The plane writers for the two common formats, which write straight to the output. Most planes
// are nearly empty, so they clear the observation and then set what is there. BitPlanes documents
// the interface.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "envs/obs/bit_planes.h"
#include "envs/obs/expand.h"

namespace gridcade {

static_assert(std::endian::native == std::endian::little, "packed rows are copied as integers");

constexpr int PackedRowBytes(int width) { return width <= 16 ? 2 : 4; }

// uint8 (C, H, W). It clears its own output, as late as it can: planes that a game writes whole and
// first, such as a maze's exits, are never cleared at all.
class PlanesWriter {
 public:
  PlanesWriter(const Description& game, const FieldShape& field, ExpandRows expand, uint8_t* out)
      : field_(field), gauge_channel_(game.gauge_channel()), expand_(expand), out_(out) {}
  PlanesWriter(const PlanesWriter&) = delete;
  PlanesWriter& operator=(const PlanesWriter&) = delete;
  ~PlanesWriter() { ClearTheRest(); }

  static constexpr bool kClears = true;

  void Cell(int channel, int x, int y) {
    ClearTheRest();
    if (Contains(field_, x, y)) Row(channel, y)[x] = 1;
  }
  void Rows(int channel, std::span<const BitRow> rows, int top = 0) {
    const int count = std::min(static_cast<int>(rows.size()), field_.height - top);
    if (channel * field_.height + top == written_rows_) {
      written_rows_ += count;
    } else {
      ClearTheRest();
    }
    expand_(rows.first(count), field_.width, Row(channel, top));
  }
  void Gauge(int gauge, int value, int max) {
    ClearTheRest();
    // A sliding window on kBar, so that the copy has the same length every time.
    static constexpr auto kBar = [] {
      std::array<uint8_t, 2 * kMaxSide> bar{};
      std::fill_n(bar.begin(), kMaxSide, 1);
      return bar;
    }();
    std::memcpy(Row(gauge_channel_, gauge), &kBar[kMaxSide - GaugeCells(value, max, field_.width)],
                std::min(field_.width, kMaxSide));
  }
  void Focus(int /*x*/, int /*y*/) {}

 private:
  uint8_t* Row(int channel, int y) { return out_ + (channel * field_.height + y) * field_.width; }

  void ClearTheRest() {
    const int rows = (gauge_channel_ + 1) * field_.height;
    if (written_rows_ < rows) Clear(Row(0, written_rows_), (rows - written_rows_) * field_.width);
    written_rows_ = rows;
  }

  int written_rows_ = 0;  // Counted through all the planes.
  FieldShape field_;
  int gauge_channel_;
  ExpandRows expand_;
  uint8_t* out_;
};

// uint8 (C, H, PackedRowBytes(W)), lowest bit first.
class PackedWriter {
 public:
  PackedWriter(const Description& game, const FieldShape& field, uint8_t* out)
      : field_(field), gauge_channel_(game.gauge_channel()), out_(out) {}

  static constexpr bool kClears = false;  // Its output is small, and best cleared many at a time.

  void Cell(int channel, int x, int y) {
    if (Contains(field_, x, y)) Row(channel, y)[x >> 3] |= 1 << (x & 7);
  }
  void Rows(int channel, std::span<const BitRow> rows, int top = 0) {
    const int count = std::min(static_cast<int>(rows.size()), field_.height - top);
    uint8_t* out = Row(channel, top);
    if (row_bytes() == sizeof(BitRow)) {
      std::memcpy(out, rows.data(), count * sizeof(BitRow));
      return;
    }
    // By way of a local array, which the compiler knows can't overlap the rows.
    std::array<uint16_t, kMaxSide> narrow;
    std::copy_n(rows.begin(), count, narrow.begin());
    std::memcpy(out, narrow.data(), count * sizeof(uint16_t));
  }
  void Gauge(int gauge, int value, int max) {
    const BitRow bar = FirstBits(GaugeCells(value, max, field_.width));
    Rows(gauge_channel_, {&bar, 1}, gauge);
  }
  void Focus(int /*x*/, int /*y*/) {}

 private:
  int row_bytes() const { return PackedRowBytes(field_.width); }
  uint8_t* Row(int channel, int y) { return out_ + (channel * field_.height + y) * row_bytes(); }

  FieldShape field_;
  int gauge_channel_;
  uint8_t* out_;
};

}  // namespace gridcade
