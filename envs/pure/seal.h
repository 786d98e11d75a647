// A caller can put any bytes in a state, and a full check costs many steps. So each state that
// leaves is sealed with a checksum, and one whose seal is whole is safe to step. The seal is
// against accidents, not against a forger.
#pragma once

#include <cstdint>

#include "envs/base/platform.h"
#include "envs/pure/call.h"

namespace gridcade::pure {

inline constexpr int kBlockWords = 8;  // A body is a whole number of blocks.
inline constexpr int kSealWords = 4;   // The tag, the checksum and two zeros.

// Fletcher's two sums, in each lane of a block. When sealing, it first clears the padding, so that
// equal states have equal bytes.
template <bool Seals, class Word>
GRIDCADE_INLINE uint32_t Checksum(const Constants& constants, Word* state) {
  using Block = Simd<uint32_t, kBlockWords * sizeof(uint32_t)>;
  const int words = constants.body_words;
  const uint32_t* const member_bits = constants.member_bits;
  Block sum{};
  Block sum_of_sums{};
  for (int at = 0; at < words; at += kBlockWords) {
    Block block;
    CopyItems<Block>(&block, state + at, 1);
    if constexpr (Seals) {
      Block kept;
      CopyItems<Block>(&kept, member_bits + at, 1);
      block = block & kept;
      CopyItems<Block>(state + at, &block, 1);
    }
    sum += block;
    sum_of_sums += sum;
  }
  const Block weights = {0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f,
                         0x165667b1, 0xd3a2646d, 0xfd7046c5, 0xb55a4f09};
  // The high bits are folded down, since a product would lose them.
  const Block mixed = ((sum ^ sum >> 15) * weights + (sum_of_sums ^ sum_of_sums >> 13)) * weights;
  uint32_t total = constants.tag;
  for (int lane = 0; lane < kBlockWords; ++lane) total += mixed[lane];
  return total;
}

GRIDCADE_INLINE void Seal(const Constants& constants, uint32_t* state) {
  const uint32_t seal[kSealWords] = {constants.tag, Checksum<true>(constants, state)};
  CopyItems<uint32_t>(state + constants.body_words, seal, kSealWords);
}

GRIDCADE_INLINE Fault CheckSeal(const Constants& constants, const uint32_t* state, int at) {
  const uint32_t* seal = state + constants.body_words;
  if (seal[0] != constants.tag) return {at, seal[0] == 0 ? Fault::kZeros : Fault::kForeign};
  if (seal[1] != Checksum<false>(constants, state)) return {at, Fault::kDamaged};
  return {};
}

}  // namespace gridcade::pure
