// All that depends on the compiler, the processor or the operating system. Other files use these
// names, so a port changes only this header and its two source files.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// The compiler.

#define GRIDCADE_INLINE [[gnu::always_inline]] inline
#define GRIDCADE_NOINLINE [[gnu::noinline]]
// Inlines all that a function calls.
#define GRIDCADE_FLATTEN [[gnu::flatten]]
#define GRIDCADE_RESTRICT __restrict
// Goes before a loop of up to 16 turns, known when compiling.
#define GRIDCADE_UNROLL _Pragma("GCC unroll 16")

// The processor. Vector code is chosen at run time, so one build runs everywhere.

// GRIDCADE_AVX2 compiles a function, and all that it calls, for the CPUs on which UseAvx2 is true.
#ifdef __x86_64__
#define GRIDCADE_X86 1
#define GRIDCADE_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]]
#else
#define GRIDCADE_X86 0
#define GRIDCADE_AVX2
#endif

namespace gridcade {

// A short vector of T, whose operators work on every element at once.
template <class T, size_t Bytes>
using Simd [[gnu::vector_size(Bytes)]] = T;

// The widest vector in the instruction set that the including file is compiled for.
#if defined(__AVX512F__)
#define GRIDCADE_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define GRIDCADE_VECTOR_BYTES 32
#else
#define GRIDCADE_VECTOR_BYTES 16
#endif

inline constexpr size_t kCacheLineBytes = 64;

inline void Prefetch(const void* start, size_t bytes) {
  for (size_t at = 0; at < bytes; at += kCacheLineBytes) {
    __builtin_prefetch(static_cast<const char*>(start) + at);
  }
}

// Setting GRIDCADE_PORTABLE in the environment turns the vector paths off.
bool UseAvx2();
// Each of these two implies the one before.
bool UseAvx2WithFma();
bool UseAvx512();

// While one exists, its thread takes denormal numbers for zero, since they can cost a hundred times
// as much as others.
class DenormalsAsZero {
 public:
  DenormalsAsZero();
  DenormalsAsZero(const DenormalsAsZero&) = delete;
  DenormalsAsZero& operator=(const DenormalsAsZero&) = delete;
  ~DenormalsAsZero();

 private:
  [[maybe_unused]] unsigned int callers_mode_ = 0;
};

// The operating system.

// The CPUs that this process may keep busy: those that it may run on, within its container's quota.
int AvailableCpus();

// The tightest CPU quota of this process's control groups, rounded up to whole CPUs. Their files
// are looked for below the folder `root`.
std::optional<int> CpuQuota(const std::string& root = "");

// Rises in the child of every fork.
int ForkDepth();

// `bytes` is a multiple of `alignment`. Returns null if there is no memory.
void* AllocateAligned(size_t alignment, size_t bytes);
void FreeAligned(void* block);

inline constexpr size_t kHugePageBytes = size_t{2} << 20;
// Only a hint. The block is aligned to kHugePageBytes.
void AskForHugePages(void* block, size_t bytes);

// The terminal.

enum class Stream { kOutput, kError };

struct TerminalSize {
  int columns = 80;
  int rows = 24;

  friend bool operator==(const TerminalSize&, const TerminalSize&) = default;
};

bool IsTerminal(Stream stream);
TerminalSize SizeOfTerminal(Stream stream);

// Reads keys as they are pressed, with no echo. At most one may exist. When it is destroyed, or a
// signal ends the process, it restores the terminal and prints `farewell`, which must outlive it.
class RawKeyboard {
 public:
  explicit RawKeyboard(std::string_view farewell);
  RawKeyboard(const RawKeyboard&) = delete;
  RawKeyboard& operator=(const RawKeyboard&) = delete;
  ~RawKeyboard();

  // Waits for input up to the time given, and returns what one key press sent, or nothing.
  std::string Read(std::chrono::milliseconds wait);

 private:
  bool connected_;
};

}  // namespace gridcade
