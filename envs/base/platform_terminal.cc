#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>

#include "envs/base/platform.h"

namespace gridcade {
namespace {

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
