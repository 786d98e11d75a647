// One game's kernels. The build compiles this once for each game, for the GPU alone, together with
// the source files of the game's rules.
#include "envs/cuda/prelude.cuh"
// The build writes it. It includes those files, and defines GRIDCADE_GAME.
#include "game_sources.h"

// These come after the prelude too.
#include "envs/cuda/observing.cuh"
#include "envs/cuda/stepping.cuh"

namespace gridcade::cuda {

// Calls `run.template operator()<G>(slot)` for the version that is asked for.
template <class G = GRIDCADE_GAME>
__device__ void ForVersion(const Run& asked, const auto& run) {
  constexpr int kVersion = G::kDescription.rules_version;
  if constexpr (requires { typename G::Previous; }) {
    if (asked.rules_version != kVersion) return ForVersion<typename G::Previous>(asked, run);
  }
  run.template operator()<G>(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x));
}

// DeviceGame finds them by these names.
#define GRIDCADE_KERNEL(name, Launch, threads, statement)                        \
  extern "C" __global__ void __launch_bounds__(threads)                          \
      name(const __grid_constant__ Launch launch) {                              \
    ForVersion(launch.run, [&]<class G>([[maybe_unused]] int i) { statement; }); \
  }
#define GRIDCADE_SLOT_KERNEL(name, Launch, call) \
  GRIDCADE_KERNEL(name, Launch, kBlockThreads, if (i < launch.run.count) call(launch, i))

GRIDCADE_SLOT_KERNEL(check_batch, BatchLaunch, CheckBatchSlot<G>)
GRIDCADE_SLOT_KERNEL(run_batch, BatchLaunch, (RunBatchSlot<G, false>))
GRIDCADE_SLOT_KERNEL(run_whole_batch, BatchLaunch, (RunBatchSlot<G, true>))
GRIDCADE_SLOT_KERNEL(check_pure, PureLaunch, CheckPureSlot<G>)
GRIDCADE_SLOT_KERNEL(run_pure, PureLaunch, (RunPureSlot<G, false>))
GRIDCADE_SLOT_KERNEL(run_whole_pure, PureLaunch, (RunPureSlot<G, true>))
GRIDCADE_KERNEL(observe_field, ObserveLaunch, kObserveThreads, ObserveField<G>(launch))
GRIDCADE_KERNEL(observe_square, ObserveLaunch, kObserveThreads, ObserveSquare<G>(launch))
GRIDCADE_KERNEL(observe_sparse, ObserveLaunch, kBlockThreads, ObserveSparse<G>(launch, i))
GRIDCADE_KERNEL(observe_objects, ObserveLaunch, kBlockThreads, ObserveObjects<G>(launch, i))

}  // namespace gridcade::cuda
