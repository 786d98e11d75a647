#include "envs/base/platform.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <vector>

#include "envs/base/text.h"

#if GRIDCADE_X86
#include <pmmintrin.h>
#endif

namespace gridcade {
namespace {

int CpusToRunOn() {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0) return CPU_COUNT(&cpus);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

// Version 2 of control groups has one file, and version 1 has two. No limit is "max" or -1.
std::optional<int> QuotaOfGroup(const std::string& folder) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT_MAX));
}

}  // namespace

bool UseNeon() {
#if defined(__aarch64__) || defined(_M_ARM64)
  return std::getenv("GRIDCADE_PORTABLE") == nullptr;
#else
  return false;
#endif
}

bool UseAvx2() {
#if GRIDCADE_X86
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && std::getenv("GRIDCADE_PORTABLE") == nullptr;
#else
  return false;
#endif
}

#if GRIDCADE_X86

bool UseAvx2WithFma() { return UseAvx2() && __builtin_cpu_supports("fma"); }

bool UseAvx512() {
  return UseAvx2WithFma() && __builtin_cpu_supports("avx512f") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
}

DenormalsAsZero::DenormalsAsZero() : callers_mode_(_mm_getcsr()) {
  _mm_setcsr(callers_mode_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

DenormalsAsZero::~DenormalsAsZero() { _mm_setcsr(callers_mode_); }

#else

bool UseAvx2WithFma() { return false; }
bool UseAvx512() { return false; }

// Other processors handle denormal numbers at full speed.
DenormalsAsZero::DenormalsAsZero() = default;
DenormalsAsZero::~DenormalsAsZero() = default;

#endif

std::optional<int> CpuQuota(const std::string& root) {
  std::optional<int> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  // A line is "number:controllers:path", and version 2 names no controller.
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> parts = Split(line, ':');
    if (parts.size() < 3) continue;
    if (!parts[1].empty() && std::ranges::count(Split(parts[1], ','), "cpu") == 0) continue;
    const std::string mount = Concat(root, "/sys/fs/cgroup/", parts[1]);
    // Every group above limits this one too, and a container may see only the topmost.
    std::string path = line.substr(parts[0].size() + parts[1].size() + 2) + '/';
    for (size_t slash = 0; (slash = path.rfind('/')) != std::string::npos;) {
      path.resize(slash);
      const std::optional<int> quota = QuotaOfGroup(mount + path);
      if (quota) tightest = std::min(*quota, tightest.value_or(INT_MAX));
    }
  }
  return tightest;
}

int AvailableCpus() {
  static const int quota = CpuQuota().value_or(INT_MAX);
  return std::min(CpusToRunOn(), quota);
}

int ForkDepth() {
  static std::atomic<int> depth = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth.load(std::memory_order_relaxed);
}

void* AllocateAligned(size_t alignment, size_t bytes) {
  return std::aligned_alloc(alignment, bytes);
}

void FreeAligned(void* block) { std::free(block); }

void AskForHugePages([[maybe_unused]] void* block, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(block, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace gridcade
