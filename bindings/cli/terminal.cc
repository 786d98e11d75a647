#include "bindings/cli/terminal.h"

#include <utf8/checked.h>

#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

// The alternate screen, with no cursor and no wrapping of long lines; and back.
constexpr std::string_view kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[2J";
constexpr std::string_view kLeave = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
constexpr std::string_view kEraseAll = "\x1b[2J";

}  // namespace

int ColumnsOf(std::string_view line) {
  int columns = 0;
  bool in_escape = false;
  for (auto at = line.begin(); at != line.end();) {
    const char32_t character = utf8::next(at, line.end());
    in_escape |= character == U'\x1b';
    columns += !in_escape;
    in_escape &= character != U'm';
  }
  return columns;
}

std::string SideBySide(const std::string& left, const std::string& right) {
  constexpr int kGapColumns = 3;
  std::vector<std::string_view> lines = Split(left, '\n');
  std::vector<std::string_view> beside = Split(right, '\n');
  beside.pop_back();
  lines.resize(std::max(lines.size(), beside.size()));
  beside.resize(lines.size());
  int columns = 0;
  for (const std::string_view line : lines) columns = std::max(columns, ColumnsOf(line));
  std::string text;
  for (size_t row = 0; row < lines.size(); ++row) {
    const std::string gap(columns + kGapColumns - ColumnsOf(lines[row]), ' ');
    text += Concat(row > 0 ? "\n" : "", lines[row], beside[row].empty() ? "" : gap, beside[row]);
  }
  return text;
}

Screen::Screen() : keyboard_(kLeave) { std::cout << kEnter << std::flush; }

void Screen::Show(std::string_view text) {
  std::string out;
  if (const TerminalSize size = SizeOfTerminal(Stream::kOutput); size != size_) {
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

}  // namespace gridcade::cli
