// What the options view, hide and flicker leave of a game to be seen.
#pragma once

#include <bit>
#include <cstdint>

#include "envs/obs/bit_planes.h"

namespace gridcade {

// A bit for each of a game's own planes, and for each of its gauges, that is left blank.
struct Hidden {
  uint32_t planes = 0;
  uint32_t gauges = 0;

  constexpr bool any() const { return (planes | gauges) != 0; }
  constexpr Hidden operator|(Hidden other) const {
    return {planes | other.planes, gauges | other.gauges};
  }

  constexpr void Erase(BitPlanes& own) const {
    for (uint32_t left = planes; left != 0; left &= left - 1) own.Clear(std::countr_zero(left));
    for (uint32_t left = gauges; left != 0; left &= left - 1) {
      const int gauge = std::countr_zero(left);
      own.Gauge(gauge, 0, own.reading(gauge).max);
    }
  }
};

// What can be seen in one step.
struct Sight {
  int view = 0;  // The side of the square, or 0 for the whole field.
  Hidden hidden;
  bool is_blank = false;
};

}  // namespace gridcade
