#include "agents/learn/bit_linear.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "envs/base/platform.h"
#include "envs/base/thread_pool.h"

namespace gridcade {
namespace {

using Lane = Simd<float, 32>;
constexpr int kLaneWidth = sizeof(Lane) / sizeof(float);
constexpr int kLanes = kSlabWidth / kLaneWidth;

enum class Pass { kForward, kBackward };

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

template <Pass Way>
GRIDCADE_INLINE void RunSlab(const BitBatch& batch, int slab, const float* from, float* to,
                             int* list) {
  const int64_t rows_at = slab * 8 * batch.bytes * kSlabWidth;
  for (int64_t sample = 0; sample < batch.count; ++sample) {
    const int64_t sums_at = (sample * batch.slabs + slab) * kSlabWidth;
    const int count = ListSetBits(batch.bits + sample * batch.bytes, batch.bytes, list);
    Lane sums[kLanes] = {};
    for (int lane = 0; Way == Pass::kBackward && lane < kLanes; ++lane) {
      std::memcpy(&sums[lane], from + sums_at + lane * kLaneWidth, sizeof(Lane));
    }
    for (int i = 0; i < count; ++i) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const int64_t at = rows_at + int64_t{list[i]} * kSlabWidth + lane * kLaneWidth;
        Lane weights;
        std::memcpy(&weights, (Way == Pass::kForward ? from : to) + at, sizeof(Lane));
        if constexpr (Way == Pass::kForward) {
          sums[lane] += weights;
        } else {
          weights += sums[lane];
          std::memcpy(to + at, &weights, sizeof(Lane));
        }
      }
    }
    for (int lane = 0; Way == Pass::kForward && lane < kLanes; ++lane) {
      const Lane sum = sums[lane];
      std::memcpy(to + sums_at + lane * kLaneWidth, &sum, sizeof(Lane));
    }
  }
}

template <Pass Way>
GRIDCADE_AVX2 void RunSlabAvx2(const BitBatch& batch, int slab, const float* from, float* to,
                               int* list) {
  RunSlab<Way>(batch, slab, from, to, list);
}

ThreadPool& PoolOfThisThread() {
  thread_local ThreadPool pool;
  return pool;
}

template <Pass Way>
void Run(const BitBatch& batch, const float* from, float* to) {
  const bool avx2 = UseAvx2();
  const int64_t room = 8 * (batch.bytes + 1);
  std::vector<int> lists(batch.slabs * room);
  PoolOfThisThread().Run(std::min(batch.threads, batch.slabs), batch.slabs, 1,
                         [&](int begin, int end) {
                           for (int slab = begin; slab < end; ++slab) {
                             int* list = lists.data() + slab * room;
                             avx2 ? RunSlabAvx2<Way>(batch, slab, from, to, list)
                                  : RunSlab<Way>(batch, slab, from, to, list);
                           }
                         });
}

}  // namespace

void SumRows(const BitBatch& batch, const float* weights, float* sums) {
  Run<Pass::kForward>(batch, weights, sums);
}

void AddToRows(const BitBatch& batch, const float* sums, float* weights) {
  Run<Pass::kBackward>(batch, sums, weights);
}

}  // namespace gridcade
