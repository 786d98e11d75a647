// The `view` option: a plane writer that passes on only the square around the player.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "envs/base/platform.h"
#include "envs/obs/bit_planes.h"

namespace gridcade {

// A plane writer that notes only where the player is.
struct FocusFinder {
  void Cell(int /*channel*/, int /*x*/, int /*y*/) {}
  void Rows(int /*channel*/, std::span<const BitRow> /*rows*/, int /*top*/ = 0) {}
  void Gauge(int /*gauge*/, int /*value*/, int /*max*/) {}
  void Focus(int focus_x, int focus_y) {
    x = focus_x;
    y = focus_y;
  }

  int x = 0;
  int y = 0;
};

// `Writer` is a plane writer whose field is the view.
template <class Writer>
class ViewWriter {
 public:
  ViewWriter(const FieldShape& field, const FocusFinder& focus, int side, Writer& out)
      : field_(field),
        side_(side),
        across_(side / 2 - focus.x, field.width, field.wraps_x),
        down_(side / 2 - focus.y, field.height, field.wraps_y),
        out_(out) {
    for (int x = across_.origin; x < side; x += across_.period) {
      if (x >= -kMaxSide) tiling_ |= uint64_t{1} << (x + kMaxSide);
    }
  }

  void Cell(int channel, int x, int y) {
    if (!Contains(field_, x, y)) return;
    for (int row = down_.First(y); row < side_; row += down_.period) {
      for (int column = across_.First(x); column < side_; column += across_.period) {
        out_.Cell(channel, column, row);
      }
    }
  }

  // Not inlined: it is long, and a game calls it from many places.
  GRIDCADE_NOINLINE void Rows(int channel, std::span<const BitRow> rows, int top = 0) {
    const int count = std::min(static_cast<int>(rows.size()), field_.height - top);
    for (int start = down_.origin + top; start < side_; start += down_.period) {
      const int first = std::max(start, 0);
      const int shown = std::min(start + count, side_) - first;
      if (shown <= 0) continue;
      std::array<BitRow, kMaxSide> cropped;
      for (int i = 0; i < shown; ++i) {
        cropped[i] =
            static_cast<BitRow>(rows[first - start + i] * tiling_ >> kMaxSide) & FirstBits(side_);
      }
      out_.Rows(channel, std::span(cropped).first(shown), first);
    }
  }

  void Gauge(int gauge, int value, int max) { out_.Gauge(gauge, value, max); }
  void Focus(int /*x*/, int /*y*/) {}

 private:
  // Along one axis, copies of the field start in the view at origin, origin + period, and so on.
  struct Axis {
    static constexpr int kNoSecondCopy = 1 << 20;

    Axis(int offset, int size, bool field_wraps)
        : origin(field_wraps ? (offset % size - size) % size : offset),
          period(field_wraps ? size : kNoSecondCopy) {}

    // The first place in the view that shows a cell. It is beyond the view if none does.
    int First(int cell) const { return origin + cell + (origin + cell < 0 ? period : 0); }

    int origin;
    int period;
  };

  FieldShape field_;
  int side_;
  Axis across_;
  Axis down_;
  // Multiplying a row by this lays its copies side by side, with the view's first column at bit 32.
  uint64_t tiling_ = 0;
  Writer& out_;
};

template <class G>
void ObserveView(const typename G::State& state, int side, auto& out) {
  FocusFinder focus;
  G::Observe(state, focus);
  ViewWriter view(G::FieldOf(state), focus, side, out);
  G::Observe(state, view);
}

}  // namespace gridcade
