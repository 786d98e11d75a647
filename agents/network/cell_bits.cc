#include "agents/network/cell_bits.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "agents/network/arrays.h"
#include "agents/network/bits.h"
#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

// Returns whether every cell is 0 or 1.
GRIDCADE_INLINE bool BytesToBits(const uint8_t* cells, int count, uint8_t* bits) {
  uint64_t all = 0;
  uint64_t eight = 0;
  for (int at = 0; at < count / 8; ++at) {
    std::memcpy(&eight, cells + 8 * at, sizeof(eight));
    all |= eight;
    bits[at] = static_cast<uint8_t>(LowBitsOf(eight));
  }
  eight = 0;
  for (int at = 0; at < count % 8; ++at) eight |= uint64_t{cells[count / 8 * 8 + at]} << 8 * at;
  bits[count / 8] = static_cast<uint8_t>(LowBitsOf(eight));
  return ((all | eight) & ~kLowBitOfEachByte) == 0;
}

GRIDCADE_INLINE bool FloatsToBytes(const float* GRIDCADE_RESTRICT cells, int count,
                                   uint8_t* GRIDCADE_RESTRICT bytes) {
  uint32_t wrong = 0;
  for (int at = 0; at < count; ++at) {
    const auto cell = std::bit_cast<uint32_t>(cells[at]);
    const bool is_set = cell == std::bit_cast<uint32_t>(1.0F);
    wrong |= is_set ? 0 : cell << 1;  // The shift lets a negative zero pass.
    bytes[at] = is_set;
  }
  return wrong == 0;
}

// Returns whether every set bit has a target. Those that lack one have a negative number.
GRIDCADE_INLINE bool MoveBits(const uint8_t* from, int bytes, const int32_t* targets, int32_t* list,
                              uint8_t* to) {
  const int count = ListSetBits(from, bytes, list);
  for (int i = 0; i < count; ++i) {
    const int32_t target = targets[list[i]];
    if (target < 0) return false;
    to[target >> 3] |= 1 << (target & 7);
  }
  return true;
}

[[noreturn]] void RefuseCells(const auto* cells, int count) {
  const auto* wrong =
      std::find_if(cells, cells + count - 1, [](auto c) { return c != 0 && c != 1; });
  throw std::invalid_argument(
      Concat("an observation holds ", +*wrong,
             "; the convolution reads planes of 0 and 1, so don't scale or normalise them"));
}

}  // namespace

CellBits::CellBits(const PlanesShape& planes, PlanesLayout layout)
    : planes_(planes), layout_(layout) {
  if (layout == PlanesLayout::kChannelsLast) return;
  const bool is_packed = layout == PlanesLayout::kPacked;
  targets_.assign(is_packed ? 8 * planes.packed_bytes() : planes.cells() + 8, -1);
  for (int channel = 0, cell = 0; channel < planes.channels; ++channel) {
    for (int y = 0; y < planes.height; ++y) {
      for (int x = 0; x < planes.width; ++x, ++cell) {
        targets_[is_packed ? planes.BitOf(channel, x, y) : cell] =
            (y * planes.width + x) * planes.channels + channel;
      }
    }
  }
}

int CellBits::length() const {
  return layout_ == PlanesLayout::kPacked ? planes_.packed_bytes() : planes_.cells();
}

void CellBits::Read(const uint8_t* obs, int count, int32_t* words) const {
  static const auto bytes_to_bits = BuildsOf<BytesToBits>().Fastest();
  static const auto move_bits = BuildsOf<MoveBits>().Fastest();
  thread_local std::vector<uint8_t> by_plane;
  thread_local std::vector<int32_t> list;
  Grow(by_plane, targets_.size() / 8);
  Grow(list, targets_.size() + kListSlack);
  const int size = length();
  std::fill_n(words, size_t{1} * count * WordsFor(planes_), 0);
  for (int i = 0; i < count; ++i, obs += size, words += WordsFor(planes_)) {
    auto* const bits = reinterpret_cast<uint8_t*>(words);
    const bool is_packed = layout_ == PlanesLayout::kPacked;
    if (!is_packed && !bytes_to_bits(obs, size, targets_.empty() ? bits : by_plane.data())) {
      RefuseCells(obs, size);
    }
    if (targets_.empty() ||
        move_bits(is_packed ? obs : by_plane.data(), static_cast<int>(targets_.size() / 8),
                  targets_.data(), list.data(), bits)) {
      continue;
    }
    throw std::invalid_argument(
        Concat("a packed observation has a cell beyond its ", planes_.width, " columns"));
  }
}

void CellBits::Read(const float* obs, int count, int32_t* words) const {
  if (layout_ == PlanesLayout::kPacked) {
    throw std::invalid_argument("packed observations are uint8, and these are not");
  }
  static const auto floats_to_bytes = BuildsOf<FloatsToBytes>().Fastest();
  thread_local std::vector<uint8_t> bytes;
  const int size = length();
  Grow(bytes, size);
  for (int i = 0; i < count; ++i, obs += size, words += WordsFor(planes_)) {
    if (!floats_to_bytes(obs, size, bytes.data())) RefuseCells(obs, size);
    Read(bytes.data(), 1, words);
  }
}

}  // namespace gridcade::learn
