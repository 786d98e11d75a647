// The plane writer that records a whole observation as bit rows, from which views, the common
// planes, sparse features and text are made. packed.h has the one that goes straight to the output.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "envs/base/platform.h"
#include "envs/spaces/description.h"

namespace gridcade {

// How many of a gauge's `length` cells are lit: one a unit if they fit, else to scale, rounded up
// so that only zero looks empty.
constexpr int GaugeCells(int value, int max, int length) {
  value = std::clamp(value, 0, max);
  return max <= length ? value : (value * length + max - 1) / max;
}

// A gauge has a row. With fewer rows than gauges, they share the cells evenly, in reading order.
constexpr int GaugeRoom(const FieldShape& field, int num_gauges) {
  return num_gauges <= field.height ? field.width : field.width * field.height / num_gauges;
}

constexpr bool Contains(const FieldShape& field, int x, int y) {
  return static_cast<unsigned>(x) < static_cast<unsigned>(field.width) &&
         static_cast<unsigned>(y) < static_cast<unsigned>(field.height);
}

// What a writer needs to know of a Description.
struct PlaneCounts {
  constexpr PlaneCounts() = default;
  constexpr PlaneCounts(const Description& game)
      : channels(game.num_channels()),
        own_channels(game.num_own_channels()),
        gauges(static_cast<int>(game.gauges.size())) {}

  int channels = 0;
  int own_channels = 0;  // The one after these has the gauges.
  int gauges = 0;
};

class BitPlanes {
 public:
  constexpr BitPlanes() {}  // Start clears what is used.
  constexpr BitPlanes(PlaneCounts counts, const FieldShape& field) { Start(counts, field); }

  // Empties it.
  constexpr void Start(PlaneCounts counts, const FieldShape& field) {
    field_ = field;
    counts_ = counts;
    focus_ = {};
    gauges_ = {};
    for (int channel = 0; channel < counts.channels; ++channel) {
      for (int y = 0; y < kMaxSide; ++y) rows_of(channel)[y] = 0;
    }
  }

  // The plane writer's interface, which is all that a game's Observe may use.

  // Sets one cell. A cell outside the field is ignored.
  constexpr void Cell(int channel, int x, int y) {
    if (Contains(field_, x, y)) rows_of(channel)[y] |= BitRow{1} << x;
  }
  // Gives a channel rows from `top` down, each at most once and before any Cell on that channel.
  // Rows below the field are ignored. No bit may lie to the right of the field.
  constexpr void Rows(int channel, std::span<const BitRow> rows, int top = 0) {
    const int count = std::min(static_cast<int>(rows.size()), field_.height - top);
    std::copy_n(rows.begin(), count, rows_of(channel) + top);
  }
  // Shows `value` out of `max` as a bar in row `gauge` of the last channel.
  constexpr void Gauge(int gauge, int value, int max) { gauges_[gauge] = {value, max}; }
  // Says where the player is, which is the centre of a view.
  constexpr void Focus(int x, int y) { focus_ = {x, y}; }

  // What the core does with the result.

  struct Reading {
    int value = 0;
    int max = 0;
  };
  struct Place {
    int x = 0;
    int y = 0;
  };

  // The cells that a gauge's bar has.
  constexpr int GaugeLength(int gauge) const {
    return GaugeCells(gauges_[gauge].value, gauges_[gauge].max, GaugeRoom(field_, counts_.gauges));
  }

  // Adds the cells of another's channel, on the same field.
  constexpr void Merge(int channel, const BitPlanes& other, int others_channel) {
    const BitRow* GRIDCADE_RESTRICT added = other.rows_of(others_channel);
    BitRow* GRIDCADE_RESTRICT rows = rows_of(channel);
    GRIDCADE_VECTORISE
    for (int y = 0; y < kMaxSide; ++y) rows[y] |= added[y];
  }

  constexpr void Clear(int channel) { std::fill_n(rows_of(channel), kMaxSide, 0); }

  // Clears every cell that is not in `mask`. The gauges keep their readings.
  constexpr void Keep(const std::array<BitRow, kMaxSide>& mask) {
    const BitRow* GRIDCADE_RESTRICT kept = mask.data();
    for (int channel = 0; channel < counts_.own_channels; ++channel) {
      BitRow* GRIDCADE_RESTRICT rows = rows_of(channel);
      GRIDCADE_VECTORISE
      for (int y = 0; y < kMaxSide; ++y) rows[y] &= kept[y];
    }
  }

  constexpr const Reading& reading(int gauge) const { return gauges_[gauge]; }
  constexpr const Place& focus() const { return focus_; }
  constexpr const PlaneCounts& counts() const { return counts_; }
  constexpr int num_channels() const { return counts_.channels; }
  constexpr int num_own_channels() const { return counts_.own_channels; }
  constexpr const FieldShape& field() const { return field_; }
  constexpr std::span<const BitRow> plane(int channel) const {
    return {rows_of(channel), static_cast<size_t>(field_.height)};
  }
  // The rows below the field are empty.
  constexpr std::span<const BitRow, kMaxSide> padded_plane(int channel) const {
    return std::span<const BitRow, kMaxSide>(rows_of(channel), kMaxSide);
  }
  constexpr bool At(int channel, int x, int y) const { return (rows_of(channel)[y] >> x) & 1; }

 private:
  constexpr const BitRow* rows_of(int channel) const { return &rows_[channel * kMaxSide]; }
  constexpr BitRow* rows_of(int channel) { return &rows_[channel * kMaxSide]; }

  std::array<BitRow, kMaxChannels * kMaxSide> rows_;
  FieldShape field_;
  PlaneCounts counts_;
  Place focus_;
  std::array<Reading, kMaxGauges> gauges_;
};

// A plane writer that keeps only the focus, so that a compiler leaves out the rest of Observe.
struct FocusFinder {
  constexpr void Cell(int /*channel*/, int /*x*/, int /*y*/) {}
  constexpr void Rows(int /*channel*/, std::span<const BitRow> /*rows*/, int /*top*/ = 0) {}
  constexpr void Gauge(int /*gauge*/, int /*value*/, int /*max*/) {}
  constexpr void Focus(int x, int y) { focus = {x, y}; }

  BitPlanes::Place focus;
};

// The larger of the distances across and down, each the short way round where the field wraps.
constexpr int CellsApart(const FieldShape& field, BitPlanes::Place a, BitPlanes::Place b) {
  const auto apart = [](int offset, int size, bool wraps) {
    const int straight = std::max(offset, -offset);
    return wraps ? std::min(straight % size, size - straight % size) : straight;
  };
  return std::max(apart(a.x - b.x, field.width, field.wraps_x),
                  apart(a.y - b.y, field.height, field.wraps_y));
}

}  // namespace gridcade
