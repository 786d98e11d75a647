// The CPU's caches, and its vector code. That is chosen at run time, so one build runs everywhere.
#pragma once

#include <cstdlib>

// Compiles a function, and all that can be inlined into it, for the CPUs on which UseAvx2 is true.
#ifdef __x86_64__
#define GRIDCADE_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]]
#else
#define GRIDCADE_AVX2
#endif

namespace gridcade {

inline constexpr size_t kCacheLineBytes = 64;

inline void Prefetch(const void* start, size_t bytes) {
  for (size_t at = 0; at < bytes; at += kCacheLineBytes) {
    __builtin_prefetch(static_cast<const char*>(start) + at);
  }
}

// Setting GRIDCADE_PORTABLE in the environment turns the vector paths off, which changes no result.
inline bool UseAvx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && std::getenv("GRIDCADE_PORTABLE") == nullptr;
#else
  return false;
#endif
}

}  // namespace gridcade
