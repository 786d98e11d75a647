// A network's first layer, computed straight from packed observations. Few bits are set, so adding
// up one row of weights for each costs far less than a matrix product over all of them.
#pragma once

#include <cstdint>

namespace gridcade {

// Outputs come in slabs of this many: a slab's sums fit in registers, and its weights in one core's
// cache. Each slab is one thread's work, so no result depends on the threads.
inline constexpr int kSlabWidth = 64;

struct BitBatch {
  const uint8_t* bits;  // (count, bytes), lowest bit first.
  int64_t count;
  int64_t bytes;
  int slabs;
  int threads;
};

// `weights` is (slabs, 8 * bytes, kSlabWidth), and `sums` is (count, slabs * kSlabWidth).
void SumRows(const BitBatch& batch, const float* weights, float* sums);

// The gradient of SumRows: adds each sample's `sums` to the rows of `weights` that its bits pick.
void AddToRows(const BitBatch& batch, const float* sums, float* weights);

}  // namespace gridcade
