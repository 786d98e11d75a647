#include "agents/network/bit_linear.h"

#include <vector>

#include "agents/network/bits.h"
#include "agents/network/kernels.h"
#include "agents/network/workers.h"

namespace gridcade {
namespace {

using learn::FeatureList;

// Calls `work(list, rows_at, sums_at)` for each sample in each slab.
void ForEachSum(const BitBatch& batch, const auto& work) {
  const int64_t room = 8 * batch.bytes + learn::kListSlack;
  std::vector<int32_t> lists(batch.slabs * room);
  const auto list_set_bits = BuildsOf<learn::ListSetBits>().Fastest();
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
