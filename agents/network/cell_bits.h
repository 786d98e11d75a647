// Turns planes, in any form that an environment gives them, into what a convolution reads: a
// string of bits in which plane c of the cell at (x, y) is bit (y * width + x) * channels + c.
#pragma once

#include <cstdint>
#include <vector>

#include "envs/obs/packed.h"

namespace gridcade::learn {

enum class PlanesLayout : uint8_t { kChannelsFirst, kChannelsLast, kPacked };

// The 32-bit words of such a string. A spare one lets any bit start a whole word.
constexpr int WordsFor(const PlanesShape& planes) { return (planes.cells() + 31) / 32 + 1; }

class CellBits {
 public:
  CellBits(const PlanesShape& planes, PlanesLayout layout);

  // The numbers in one observation.
  int length() const;
  int words() const { return WordsFor(planes_); }

  // Each writes words() for each of `count` observations. They throw
  // std::invalid_argument for a cell that is neither 0 nor 1, or that is outside the field.
  void Read(const uint8_t* obs, int count, int32_t* words) const;
  void Read(const float* obs, int count, int32_t* words) const;

 private:
  PlanesShape planes_;
  PlanesLayout layout_;
  // Where each bit of an observation goes, unless they are in order already.
  std::vector<int32_t> targets_;
};

}  // namespace gridcade::learn
