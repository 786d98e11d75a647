#include "agents/network/bit_linear.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "agents/network/kernels.h"
#include "agents/network/workers.h"

namespace gridcade {
namespace {

using learn::FeatureList;

// Writes the numbers of the set bits, and returns how many there are. It writes eight at a time
// and lets later ones overwrite the excess, since a branch on each bit would often be mispredicted.
GRIDCADE_INLINE int ListSetBits(const uint8_t* bits, int64_t bytes, int* list) {
  constexpr int kBurst = 8;
  int count = 0;
  for (int64_t at = 0; at < bytes; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    if (at + 8 <= bytes) {
      std::memcpy(&word, bits + at, sizeof(word));
    } else {
      std::memcpy(&word, bits + at, bytes - at);
    }
    int* out = list + count;
    count += std::popcount(word);
    while (word != 0) {
      for (int i = 0; i < kBurst; ++i, word &= word - 1) {
        *out++ = static_cast<int>(8 * at) + std::countr_zero(word);
      }
    }
  }
  return count;
}

// Calls `work(list, rows_at, sums_at)` for each sample in each slab.
void ForEachSum(const BitBatch& batch, const auto& work) {
  const int64_t room = 8 * (batch.bytes + 1);
  std::vector<int32_t> lists(batch.slabs * room);
  const auto list_set_bits = BuildsOf<ListSetBits>().Fastest();
  learn::Workers::OfThisThread(batch.threads).ForEach(batch.slabs, [&](int slab) {
    int32_t* const list = &lists[slab * room];
    for (int64_t sample = 0; sample < batch.count; ++sample) {
      work(FeatureList{list, list_set_bits(batch.bits + sample * batch.bytes, batch.bytes, list)},
           slab * 8 * batch.bytes * kSlabWidth, (sample * batch.slabs + slab) * kSlabWidth);
    }
  });
}

}  // namespace

void SumRows(const BitBatch& batch, const float* weights, float* sums) {
  const learn::Kernels& kernels = learn::FastestKernels();
  ForEachSum(batch, [&](FeatureList list, int64_t rows_at, int64_t sums_at) {
    kernels.sum_rows(weights + rows_at, kSlabWidth, &list, 1, nullptr, sums + sums_at);
  });
}

void AddToRows(const BitBatch& batch, const float* sums, float* weights) {
  const learn::Kernels& kernels = learn::FastestKernels();
  std::vector<uint8_t> listed(batch.slabs * 8 * batch.bytes);
  ForEachSum(batch, [&](FeatureList list, int64_t rows_at, int64_t sums_at) {
    kernels.add_to_rows(sums + sums_at, kSlabWidth, &list, 1, kSlabWidth, weights + rows_at,
                        &listed[rows_at / kSlabWidth]);
  });
}

}  // namespace gridcade
