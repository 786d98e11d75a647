#include "bindings/cli/terminal.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <iostream>
#include <stdexcept>

#include "envs/core/text.h"

namespace gridcade::cli {
namespace {

// The alternate screen, with no cursor and no wrapping of long lines; and back.
constexpr std::string_view kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[2J";
constexpr std::string_view kLeave = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
constexpr std::string_view kEraseAll = "\x1b[2J";
constexpr std::array kFatalSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

// A signal handler can reach only globals.
termios saved_mode;
std::array<void (*)(int), kFatalSignals.size()> saved_handlers;

void RestoreTerminal() {
  tcsetattr(STDIN_FILENO, TCSANOW, &saved_mode);
  [[maybe_unused]] const auto written = write(STDOUT_FILENO, kLeave.data(), kLeave.size());
}

extern "C" void RestoreTerminalAndDie(int signal) {
  RestoreTerminal();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

TerminalSize SizeOfTerminal(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return {};
  return {size.ws_col, size.ws_row};
}

int ColumnsOf(std::string_view line) {
  int columns = 0;
  bool in_escape = false;
  for (const char byte : line) {
    in_escape |= byte == '\x1b';
    columns += !in_escape && (byte & 0xc0) != 0x80;
    in_escape &= byte != 'm';
  }
  return columns;
}

Screen::Screen()
    : size_(SizeOfTerminal(STDOUT_FILENO)),
      has_keyboard_(tcgetattr(STDIN_FILENO, &saved_mode) == 0) {
  for (size_t i = 0; i < kFatalSignals.size(); ++i) {
    saved_handlers[i] = std::signal(kFatalSignals[i], RestoreTerminalAndDie);
  }
  termios mode = saved_mode;
  mode.c_lflag &= ~(ICANON | ECHO);
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VSUSP] = _POSIX_VDISABLE;  // Ctrl-Z would leave the shell on this screen.
  tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  std::cout << kEnter << std::flush;
}

Screen::~Screen() {
  RestoreTerminal();
  for (size_t i = 0; i < kFatalSignals.size(); ++i)
    std::signal(kFatalSignals[i], saved_handlers[i]);
}

void Screen::Show(std::string_view text) {
  std::string out;
  if (const TerminalSize size = SizeOfTerminal(STDOUT_FILENO); size != size_) {
    size_ = size;
    lines_.clear();
    out = kEraseAll;
  }
  std::vector<std::string_view> lines = Split(text, '\n');
  lines.resize(size_.rows);
  lines_.resize(size_.rows);
  for (int row = 0; row < size_.rows; ++row) {
    if (lines_[row] == lines[row]) continue;
    lines_[row] = lines[row];
    out += Concat("\x1b[", row + 1, ";1H", lines[row], kEraseRight);
  }
  if (!(std::cout << out << std::flush)) throw std::runtime_error("the terminal has gone");
}

std::string Screen::ReadKeys(std::chrono::milliseconds wait) {
  pollfd input{has_keyboard_ ? STDIN_FILENO : -1, POLLIN, 0};
  if (poll(&input, 1, static_cast<int>(std::max<int64_t>(wait.count(), 0))) <= 0) return {};
  std::string keys(32, '\0');
  keys.resize(std::max<ssize_t>(read(STDIN_FILENO, keys.data(), keys.size()), 0));
  has_keyboard_ = !keys.empty();
  return keys;
}

}  // namespace gridcade::cli
