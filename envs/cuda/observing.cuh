// The kernels that run the writers, one thread a slot. Memory is fastest when neighbouring threads
// write neighbouring bytes, so planes are packed in shared memory and written out by whole warps.
#pragma once

#include "envs/cuda/launch.h"
#include "envs/cuda/stepping.cuh"
#include "envs/obs/view.h"

namespace gridcade::cuda {

inline constexpr int kWarpThreads = 32;

template <AnyGame G>
__device__ const typename G::State& StateAt(const ObserveLaunch& launch, int i) {
  return *reinterpret_cast<const typename G::State*>(launch.states + i * launch.state_stride);
}

__device__ bool IsWanted(const ObserveLaunch& launch, int i) {
  return i < launch.run.count && IsChosen(launch.chosen, launch.run.InBatch(i));
}

__device__ uint8_t* OutputOf(const ObserveLaunch& launch, int i) {
  return launch.out + launch.run.InBatch(i) * launch.obs_bytes;
}

// A warp writes `byte_at(0)` to `byte_at(count - 1)`, by whole words where it can.
__device__ void WriteBytes(uint8_t* out, int count, const auto& byte_at) {
  const int lane = static_cast<int>(threadIdx.x % kWarpThreads);
  const int head = min(count, static_cast<int>((0 - reinterpret_cast<uintptr_t>(out)) % 4));
  const int tail = count - (count - head) % 4;
  if (lane < head) out[lane] = byte_at(lane);
#pragma unroll 4
  for (int at = head + 4 * lane; at < tail; at += 4 * kWarpThreads) {
    *reinterpret_cast<uint32_t*>(out + at) =
        byte_at(at) | byte_at(at + 1) << 8 | byte_at(at + 2) << 16 | byte_at(at + 3) << 24;
  }
  if (tail + lane < count) out[tail + lane] = byte_at(tail + lane);
}

__device__ void WriteOut(const ObserveLaunch& launch, const uint8_t* packed, uint8_t* out) {
  const int lane = static_cast<int>(threadIdx.x % kWarpThreads);
  const int bytes = launch.obs_bytes;
  const uint16_t* const bit_of_cell = launch.bit_of_cell;
  const auto cell = [=](int at) -> uint32_t {
    const unsigned bit = __ldg(bit_of_cell + at);
    return (packed[bit / 8] >> (bit % 8)) & 1;
  };
  if (launch.options.floats) {
#pragma unroll 4
    for (int at = lane; at < bytes / 4; at += kWarpThreads) {
      reinterpret_cast<float*>(out)[at] = static_cast<float>(cell(at));
    }
  } else if (bit_of_cell) {
    WriteBytes(out, bytes, cell);
  } else if ((reinterpret_cast<uintptr_t>(out) | bytes) % 4 == 0) {
#pragma unroll 4
    for (int at = lane; at < bytes / 4; at += kWarpThreads) {
      reinterpret_cast<uint32_t*>(out)[at] = reinterpret_cast<const uint32_t*>(packed)[at];
    }
  } else {
    WriteBytes(out, bytes, [=](int at) -> uint32_t { return packed[at]; });
  }
}

// `pack(slot, out)` writes a packed observation into cleared memory.
__device__ void ObservePlanes(const ObserveLaunch& launch, const auto& pack) {
  extern __shared__ uint32_t shared[];
  const auto thread = static_cast<int>(threadIdx.x);
  const int slots = launch.slots_per_block;
  const int first = static_cast<int>(blockIdx.x) * slots;
  const bool packs = thread < slots && IsWanted(launch, first + thread) && !HasFailed(launch.run);
  for (int at = thread; at < slots * launch.shared_stride / 4; at += kObserveThreads)
    shared[at] = 0;
  if (!__syncthreads_or(packs)) return;
  uint8_t* const packed = reinterpret_cast<uint8_t*>(shared);
  if (packs) pack(first + thread, packed + thread * launch.shared_stride);
  __syncthreads();
  for (int own = thread / kWarpThreads; own < slots; own += kObserveThreads / kWarpThreads) {
    if (!IsWanted(launch, first + own)) continue;
    WriteOut(launch, packed + own * launch.shared_stride, OutputOf(launch, first + own));
  }
}

// Calls `use(planes)`, with the common planes if they are asked for.
template <AnyGame G>
__device__ void WithRecorded(const ObserveLaunch& launch, int i, const auto& use) {
  BitPlanes own;
  BitPlanes common;
  Record<G>(StateAt<G>(launch, i), own);
  if (launch.options.common) launch.roles.Merge(own, common);
  use(launch.options.common ? common : own);
}

template <AnyGame G>
__device__ void ObserveField(const ObserveLaunch& launch) {
  ObservePlanes(launch, [&](int i, uint8_t* out) { Pack<G>(StateAt<G>(launch, i), out); });
}

template <AnyGame G>
__device__ void ObserveSquare(const ObserveLaunch& launch) {
  ObservePlanes(launch, [&](int i, uint8_t* out) {
    WithRecorded<G>(launch, i, [&](const BitPlanes& planes) {
      PackSquare(planes, SquareOf(planes, launch.options.view), out);
    });
  });
}

template <AnyGame G>
__device__ void ObserveSparse(const ObserveLaunch& launch, int i) {
  if (!IsWanted(launch, i) || HasFailed(launch.run)) return;
  WithRecorded<G>(launch, i, [&](const BitPlanes& planes) {
    launch.sparse.WritePortably(planes, reinterpret_cast<Feature*>(OutputOf(launch, i)));
  });
}

// Every thread of a warp calls it, so that they can clear their tables together.
template <AnyGame G>
__device__ void ObserveObjects(const ObserveLaunch& launch, int i) {
  if (HasFailed(launch.run)) return;
  const int first = i - i % kWarpThreads;
  for (int other = first; other < first + kWarpThreads; ++other) {
    if (!IsWanted(launch, other)) continue;
    WriteBytes(OutputOf(launch, other), launch.obs_bytes, [](int) { return 0U; });
  }
  __syncwarp();
  if constexpr (GameWithObjects<G>) {
    if (!IsWanted(launch, i)) return;
    ObjectWriter writer(*reinterpret_cast<const RowKeys*>(launch.rows + i * launch.rows_stride),
                        reinterpret_cast<int16_t*>(OutputOf(launch, i)));
    G::ListObjects(StateAt<G>(launch, i), writer);
  }
}

}  // namespace gridcade::cuda
