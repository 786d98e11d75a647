// Lists the bits that are set.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "envs/base/platform.h"

namespace gridcade::learn {

// A list needs so many entries of room beyond its end.
inline constexpr int kListSlack = 8;

// Appends `first` plus the number of each set bit, and returns the list's new end. It writes
// `Burst` at a time and lets later ones overwrite the excess, since a branch on each bit would
// often be mispredicted.
template <int Burst = kListSlack>
GRIDCADE_INLINE int32_t* ListBitsOf(uint64_t word, int first, int32_t* list) {
  constexpr uint64_t kLast = uint64_t{1} << 63;  // Without it, GCC branches on an empty word.
  int32_t* const end = list + std::popcount(word);
  do {
    GRIDCADE_UNROLL
    for (int i = 0; i < Burst; ++i, word &= word - 1)
      *list++ = first + std::countr_zero(word | kLast);
  } while (word != 0);
  return end;
}

// The lowest bit of each byte comes first. Returns how many are set.
GRIDCADE_INLINE int ListSetBits(const uint8_t* bits, int64_t bytes, int32_t* list) {
  int32_t* end = list;
  int at = 0;
  uint64_t word = 0;
  for (; at + 8 <= bytes; at += 8) {
    std::memcpy(&word, bits + at, sizeof(word));
    end = ListBitsOf(word, 8 * at, end);
  }
  word = 0;
  for (int last = at; last < bytes; ++last) word |= uint64_t{bits[last]} << 8 * (last - at);
  return static_cast<int>(ListBitsOf(word, 8 * at, end) - list);
}

// Gathers the lowest bit of each of eight bytes, whose other bits must be clear.
constexpr uint64_t LowBitsOf(uint64_t bytes) { return bytes * 0x0102040810204080 >> 56; }
inline constexpr uint64_t kLowBitOfEachByte = 0x0101010101010101;

}  // namespace gridcade::learn
