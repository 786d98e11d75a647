// The terminal as a full screen with single key presses.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace gridcade::cli {

inline constexpr std::string_view kEraseRight = "\x1b[K";

struct TerminalSize {
  int columns = 80;
  int rows = 24;

  friend bool operator==(const TerminalSize&, const TerminalSize&) = default;
};

TerminalSize SizeOfTerminal(int descriptor);

// The width of UTF-8 text whose only escapes set colours, and whose characters are narrow.
int ColumnsOf(std::string_view line);

// Takes over stdout's terminal, and gives it back when it is destroyed or a signal ends the
// process. At most one may exist.
class Screen {
 public:
  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // Sends only the lines that have changed, which matters on a slow connection.
  void Show(std::string_view text);

  // Waits for input up to the time given, and returns what one key press sent, or nothing.
  std::string ReadKeys(std::chrono::milliseconds wait);

 private:
  TerminalSize size_;
  std::vector<std::string> lines_;
  bool has_keyboard_;
};

}  // namespace gridcade::cli
