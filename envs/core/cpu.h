#pragma once

#include <cstdlib>

namespace gridcade {

// Whether to take the vector paths. Setting GRIDCADE_PORTABLE in the environment turns them off,
// which changes no result.
inline bool UseAvx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         std::getenv("GRIDCADE_PORTABLE") == nullptr;
#else
  return false;
#endif
}

}  // namespace gridcade
