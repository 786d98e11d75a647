// The plane writer for obs=packed: uint8 (C, H, PackedRowBytes(W)), lowest bit first. Every other
// layout of planes is expanded from it. BitPlanes documents the interface.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "envs/base/platform.h"
#include "envs/obs/bit_planes.h"

namespace gridcade {

static_assert(std::endian::native == std::endian::little, "packed rows are copied as integers");

constexpr int PackedRowBytes(int width) { return width <= 16 ? 2 : 4; }

struct PlanesShape {
  int channels = 0;
  int height = 0;
  int width = 0;

  friend bool operator==(const PlanesShape&, const PlanesShape&) = default;

  constexpr int cells() const { return channels * height * width; }
  constexpr int packed_bytes() const { return channels * height * PackedRowBytes(width); }
  // Where a cell is among the packed bits.
  constexpr int BitOf(int channel, int x, int y) const {
    return (channel * height + y) * PackedRowBytes(width) * 8 + x;
  }
};

// Most planes are nearly empty, so it takes cleared memory and sets what is there.
class PackedWriter {
 public:
  constexpr PackedWriter(PlaneCounts counts, const FieldShape& field, uint8_t* out)
      : field_(field), counts_(counts), out_(out) {}

  GRIDCADE_INLINE void Cell(int channel, int x, int y) {
    if (Contains(field_, x, y)) Row(channel, y)[x >> 3] |= 1 << (x & 7);
  }
  GRIDCADE_INLINE void Rows(int channel, std::span<const BitRow> rows, int top = 0) {
    const int count = std::min(static_cast<int>(rows.size()), field_.height - top);
    if (row_bytes() == sizeof(BitRow)) {
      return CopyItems<BitRow>(Row(channel, top), rows.data(), count);
    }
    // The rows go through a local array, which the compiler knows can't overlap them.
    std::array<uint16_t, kMaxSide> narrow;
    for (int y = 0; y < count; ++y) narrow[y] = static_cast<uint16_t>(rows[y]);
    CopyItems<uint16_t>(Row(channel, top), narrow.data(), count);
  }
  GRIDCADE_INLINE void Gauge(int gauge, int value, int max) {
    if (counts_.gauges > field_.height) return GaugeInSharedRows(gauge, value, max);
    const BitRow bar = FirstBits(GaugeCells(value, max, field_.width));
    Rows(counts_.own_channels, {&bar, 1}, gauge);
  }
  constexpr void Focus(int /*x*/, int /*y*/) {}

 private:
  constexpr int row_bytes() const { return PackedRowBytes(field_.width); }
  constexpr uint8_t* Row(int channel, int y) {
    return out_ + (channel * field_.height + y) * row_bytes();
  }

  void GaugeInSharedRows(int gauge, int value, int max) {
    const int room = GaugeRoom(field_, counts_.gauges);
    for (int cell = gauge * room; cell < gauge * room + GaugeCells(value, max, room); ++cell) {
      Cell(counts_.own_channels, cell % field_.width, cell / field_.width);
    }
  }

  FieldShape field_;
  PlaneCounts counts_;
  uint8_t* out_;
};

// Has the game write to `writer_for(field)`. A game whose field varies may name its usual one as
// kStandardField, which then has code of its own, where the sizes are constants.
template <class G>
GRIDCADE_FLATTEN GRIDCADE_INLINE void ObserveInto(const typename G::State& state, auto writer_for) {
  const FieldShape field = G::FieldOf(state);
  if constexpr (requires { G::kStandardField; }) {
    constexpr FieldShape kUsual = G::kStandardField;
    if (field.width == kUsual.width && field.height == kUsual.height) {
      auto&& writer = writer_for({kUsual.width, kUsual.height, field.wraps_x, field.wraps_y});
      return G::Observe(state, writer);
    }
  }
  auto&& writer = writer_for(field);
  G::Observe(state, writer);
}

// The game's own planes, into cleared memory.
template <class G>
GRIDCADE_INLINE void Pack(const typename G::State& state, uint8_t* out) {
  ObserveInto<G>(state, [&](FieldShape field) {
    constexpr PlaneCounts kCounts = G::kDescription;
    return PackedWriter(kCounts, field, out);
  });
}

template <class G>
GRIDCADE_INLINE void Record(const typename G::State& state, BitPlanes& out) {
  ObserveInto<G>(state, [&](FieldShape field) -> BitPlanes& {
    constexpr PlaneCounts kCounts = G::kDescription;
    out.Start(kCounts, field);
    return out;
  });
}

}  // namespace gridcade
