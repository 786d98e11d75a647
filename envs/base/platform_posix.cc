// Linux, macOS and the browser.
#ifndef _WIN32

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "envs/base/platform_system.h"

namespace gridcade {
namespace {

int CpusToRunOn() {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0) return CPU_COUNT(&cpus);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

constexpr std::array kFatalSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

// A signal handler can reach only globals.
termios saved_mode;
std::string_view saved_farewell;
std::array<void (*)(int), kFatalSignals.size()> saved_handlers;

int DescriptorOf(Stream stream) {
  return stream == Stream::kOutput ? STDOUT_FILENO : STDERR_FILENO;
}

void RestoreTerminal() {
  tcsetattr(STDIN_FILENO, TCSANOW, &saved_mode);
  [[maybe_unused]] const auto written =
      write(STDOUT_FILENO, saved_farewell.data(), saved_farewell.size());
}

extern "C" void RestoreTerminalAndDie(int signal) {
  RestoreTerminal();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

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

std::filesystem::path FilePath(std::string_view path) { return path; }

std::FILE* OpenToRead(const std::string& path) { return std::fopen(path.c_str(), "rb"); }

// Over NFS, other machines see only a lock on a file that is open for writing. Lustre may be
// mounted without any locks, which must not stop a training.
std::shared_ptr<void> TryLockFolder(const std::string& path) {
  const int file = open((path + "/.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) throw std::system_error(errno, std::generic_category(), "can't lock " + path);
  std::shared_ptr<void> lock(new int(file), [owner = getpid()](const int* own) {
    // A forked child shares the lock, so closing the file may not release it.
    if (getpid() == owner) flock(*own, LOCK_UN);
    close(*own);
    delete own;
  });
  if (flock(file, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno == EWOULDBLOCK) return nullptr;
  if (errno != ENOSYS && errno != ENOLCK && errno != EOPNOTSUPP) {
    throw std::system_error(errno, std::generic_category(), "can't lock " + path);
  }
  if (static std::atomic_flag said; !said.test_and_set()) {
    std::fprintf(stderr, "gridcade: can't lock %s on its file system; use it from one process\n",
                 path.c_str());
  }
  return lock;
}

std::vector<std::string> ArgumentsOfProgram(int argc, char** argv) {
  return {argv + 1, argv + argc};
}

void PrepareTerminal() {}

bool IsTerminal(Stream stream) { return isatty(DescriptorOf(stream)) != 0; }

TerminalSize SizeOfTerminal(Stream stream) {
  winsize size{};
  const bool known = ioctl(DescriptorOf(stream), TIOCGWINSZ, &size) == 0;
  if (!known || size.ws_col == 0 || size.ws_row == 0) return {};
  return {size.ws_col, size.ws_row};
}

RawKeyboard::RawKeyboard(std::string_view farewell)
    : connected_(tcgetattr(STDIN_FILENO, &saved_mode) == 0) {
  saved_farewell = farewell;
  for (size_t i = 0; i < kFatalSignals.size(); ++i) {
    saved_handlers[i] = std::signal(kFatalSignals[i], RestoreTerminalAndDie);
  }
  termios mode = saved_mode;
  mode.c_lflag &= ~(ICANON | ECHO);
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VSUSP] = _POSIX_VDISABLE;  // Ctrl-Z would leave the shell in this mode.
  tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

RawKeyboard::~RawKeyboard() {
  RestoreTerminal();
  for (size_t i = 0; i < kFatalSignals.size(); ++i) {
    std::signal(kFatalSignals[i], saved_handlers[i]);
  }
}

std::string RawKeyboard::Read(std::chrono::milliseconds wait) {
  pollfd input{connected_ ? STDIN_FILENO : -1, POLLIN, 0};
  if (poll(&input, 1, static_cast<int>(std::max<int64_t>(wait.count(), 0))) <= 0) return {};
  std::string keys(32, '\0');
  keys.resize(std::max<ssize_t>(read(STDIN_FILENO, keys.data(), keys.size()), 0));
  connected_ = !keys.empty();
  return keys;
}

}  // namespace gridcade

#endif
