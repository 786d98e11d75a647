// The plane writer that records a whole observation as bit rows. The less common formats
// are converted from it; writers.h has the writers that go straight to the output.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "envs/core/description.h"

namespace gridcade {

// How many of a gauge's `length` cells are lit: one a unit if they fit, else to scale, rounded up
// so that only zero looks empty.
constexpr int GaugeCells(int value, int max, int length) {
  value = std::clamp(value, 0, max);
  return max <= length ? value : (value * length + max - 1) / max;
}

constexpr bool Contains(const FieldShape& field, int x, int y) {
  return static_cast<unsigned>(x) < static_cast<unsigned>(field.width) &&
         static_cast<unsigned>(y) < static_cast<unsigned>(field.height);
}

class BitPlanes {
 public:
  BitPlanes(const Description& game, const FieldShape& field);

  // The plane writer's interface, which is all that a game's Observe may use.

  // Sets one cell. A cell outside the field is ignored.
  void Cell(int channel, int x, int y) {
    if (Contains(field_, x, y)) planes_[channel][y] |= BitRow{1} << x;
  }
  // Gives a channel rows from `top` down, each at most once and before any Cell on that channel.
  // Rows below the field are ignored. No bit may lie to the right of the field.
  void Rows(int channel, std::span<const BitRow> rows, int top = 0) {
    const int count = std::min(static_cast<int>(rows.size()), field_.height - top);
    std::copy_n(rows.begin(), count, planes_[channel].begin() + top);
  }
  // Shows `value` out of `max` as a bar in row `gauge` of the last channel.
  void Gauge(int gauge, int value, int max) { gauges_[gauge] = {value, max}; }
  // Says where the player is, which is the centre of a view.
  void Focus(int /*x*/, int /*y*/) {}

  // What the core does with the result.

  struct Reading {
    int value = 0;
    int max = 0;
  };

  // Call it once, after Observe.
  void DrawGauges();

  // The cells that DrawGauges lights for a gauge.
  int GaugeLength(int gauge) const {
    return GaugeCells(gauges_[gauge].value, gauges_[gauge].max, gauge_room_);
  }

  const Reading& reading(int gauge) const { return gauges_[gauge]; }
  int num_channels() const { return num_channels_; }
  const FieldShape& field() const { return field_; }
  std::span<const BitRow> plane(int channel) const {
    return std::span(planes_[channel]).first(field_.height);
  }
  // With empty rows below the field.
  const std::array<BitRow, kMaxSide>& padded_plane(int channel) const { return planes_[channel]; }
  bool At(int channel, int x, int y) const { return (planes_[channel][y] >> x) & 1; }

 private:
  FieldShape field_;
  int num_channels_;
  int num_gauges_;
  // With fewer rows than gauges, the gauges share the plane's cells evenly, in reading order.
  int gauge_room_ = std::min(field_.width, field_.width* field_.height / std::max(num_gauges_, 1));
  std::array<Reading, kMaxGauges> gauges_;
  std::array<std::array<BitRow, kMaxSide>, kMaxChannels> planes_;
};

}  // namespace gridcade
