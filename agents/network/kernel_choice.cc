#include "agents/network/kernels.h"
#include "envs/base/platform.h"

namespace gridcade::learn {

extern const Kernels kPortableKernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kAvx512Kernels;

std::vector<const Kernels*> UsableKernels() {
  std::vector<const Kernels*> usable = {&kPortableKernels};
#ifdef GRIDCADE_HAS_AVX_KERNELS
  if (UseAvx2WithFma()) usable.push_back(&kAvx2Kernels);
  if (UseAvx512()) usable.push_back(&kAvx512Kernels);
#endif
  return usable;
}

const Kernels& FastestKernels() {
  static const Kernels& fastest = *UsableKernels().back();
  return fastest;
}

}  // namespace gridcade::learn
