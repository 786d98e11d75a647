// What depends on the operating system.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridcade {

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

// Paths and arguments are the system's own bytes, or on Windows UTF-8.
std::filesystem::path FilePath(std::string_view path);
// Returns null and sets errno on failure, as fopen does.
std::FILE* OpenToRead(const std::string& path);
// Returns the arguments after the program's name.
std::vector<std::string> ArgumentsOfProgram(int argc, char** argv);

// Null if the folder is locked already. The lock lasts as long as the result, or the process.
// Its file, `.lock`, stays: if it were removed, two processes could each lock a file of that name.
std::shared_ptr<void> TryLockFolder(const std::string& path);

// The terminal.

// Makes it understand UTF-8 and escape codes.
void PrepareTerminal();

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
