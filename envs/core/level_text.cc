#include "envs/core/level_text.h"

#include <utf8/checked.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <stdexcept>

namespace gridcade {
namespace {

constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr std::string_view kHeaderStart = "// gridcade level ";
constexpr std::string_view kHeaderSeparator = ": ";
constexpr std::u32string_view kBlanks = U" \t";
// The letters that a maze with '#' for walls may hold.
constexpr std::u32string_view kMazeMarks = U"GOPgop";

std::string ToUtf8(std::u32string_view characters) {
  std::string text;
  utf8::utf32to8(characters.begin(), characters.end(), std::back_inserter(text));
  return text;
}

// Unicode's space separators.
bool IsSpace(char32_t c) {
  return c == U' ' || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x202F ||
         c == 0x205F || c == 0x3000;
}

// Control characters, and those that only steer how their neighbours are drawn.
bool IsInvisible(char32_t c) {
  return c < U' ' || (c >= 0x7F && c < 0xA0) || c == 0xAD || (c >= 0x200B && c <= 0x200F) ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2060 && c <= 0x206F) ||
         (c >= 0xFE00 && c <= 0xFE0F) || c == kByteOrderMark;
}

// Of any script. The ranges left out hold punctuation, box drawing, shapes and emoji.
bool IsLetter(char32_t c) {
  return (c >= U'a' && c <= U'z') || (c >= U'A' && c <= U'Z') || (c >= 0xC0 && c < 0x2000) ||
         (c >= 0x3040 && c < 0xD800);
}

// Two different letters side by side, which are not both marks of a maze.
bool HasWord(std::u32string_view line) {
  const auto is_mark = [](char32_t c) { return kMazeMarks.find(c) != kMazeMarks.npos; };
  return std::adjacent_find(line.begin(), line.end(), [&](char32_t a, char32_t b) {
           return IsLetter(a) && IsLetter(b) && a != b && !(is_mark(a) && is_mark(b));
         }) != line.end();
}

std::u32string_view Trimmed(std::u32string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  return line.substr(0, line.find_last_not_of(kBlanks) + 1);
}

bool IsHashComment(std::u32string_view line) {
  if (line.rfind(U'#') == 0) return HasWord(line);
  if (line.ends_with(U'#') || !(line.starts_with(U"# ") || line.starts_with(U"## "))) return false;
  line.remove_prefix(line.find(U' ') + 1);
  return HasWord(line.substr(0, line.find_first_of(U" #")));
}

bool IsComment(std::u32string_view line) {
  return line.starts_with(U"//") || line.starts_with(U';') || IsHashComment(line);
}

// Whether a line that is only '#' is part of a block of such comments. Between one of those and
// the picture it could as well be a row, so it is refused.
bool IsEmptyComment(const std::vector<LevelRow>& lines, int index) {
  constexpr int kLongestRun = 64;  // Longer than any picture, and it bounds the search.
  const auto neighbour = [&](int step) {
    for (int at = index + step;
         at >= 0 && at < std::ssize(lines) && std::abs(at - index) < kLongestRun; at += step) {
      if (Trimmed(lines[at].cells) != U"#") return Trimmed(lines[at].cells);
    }
    return std::u32string_view();
  };
  const std::array sides = {neighbour(-1), neighbour(1)};
  if (std::ranges::none_of(sides, IsHashComment)) return false;
  if (std::ranges::all_of(sides, [](auto side) { return side.empty() || IsComment(side); }))
    return true;
  FailAt(lines[index], 0,
         "a lone '#' beside a comment could be a comment or a row; write '//' or '#.'");
}

// Any comment that is not exactly of the header's form is just a comment.
void CheckHeader(int line, std::string_view comment, std::string_view game) {
  if (!comment.starts_with(kHeaderStart)) return;
  comment.remove_prefix(kHeaderStart.size());
  const std::string_view digits = comment.substr(0, comment.find_first_not_of("0123456789"));
  comment.remove_prefix(digits.size());
  if (digits.empty() || !comment.starts_with(kHeaderSeparator)) return;
  const std::string_view named = comment.substr(kHeaderSeparator.size());
  if (named.find(' ') != named.npos) return;

  int version = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), version);
  if (result.ec != std::errc() || version > kLevelFormatVersion) {
    FailAt({line}, 0,
           "the level is in format " + std::string(digits) + ", and this Gridcade reads up to " +
               std::to_string(kLevelFormatVersion));
  }
  if (named != game) {
    FailAt({line}, 0, "the level is for " + std::string(named) + ", not " + std::string(game));
  }
}

// Every line of the file, as saved but for its ending and the kind of its spaces.
std::vector<LevelRow> SplitLines(std::string_view text) {
  // UTF-16 of plain letters is valid UTF-8 but for its zero bytes, which no text has.
  const auto* const end =
      utf8::find_invalid(text.begin(), std::find(text.begin(), text.end(), '\0'));
  std::u32string characters;
  utf8::utf8to32(text.begin(), end, std::back_inserter(characters));
  if (characters.starts_with(kByteOrderMark)) characters.erase(0, 1);

  std::vector<LevelRow> lines = {{1}};
  char32_t previous = 0;
  for (const char32_t c : characters) {
    if (c != U'\r' && c != U'\n') {
      lines.back().cells += IsSpace(c) ? U' ' : c;
    } else if (c == U'\r' || previous != U'\r') {
      lines.push_back({lines.back().line + 1});
    }
    previous = c;
  }
  if (end != text.end()) {
    FailAt(lines.back(), static_cast<int>(lines.back().cells.size()),
           "this is not UTF-8 text; a level file must be saved as UTF-8");
  }
  return lines;
}

}  // namespace

std::vector<LevelRow> ReadLevelRows(std::string_view text, std::string_view game) {
  if (text.size() > kMaxLevelBytes) {
    throw std::invalid_argument("the level is too large: a level file has at most " +
                                std::to_string(kMaxLevelBytes) + " bytes");
  }
  std::vector<LevelRow> rows;
  const std::vector<LevelRow> lines = SplitLines(text);
  for (int index = 0; index < std::ssize(lines); ++index) {
    LevelRow row = lines[index];
    std::u32string& cells = row.cells;
    cells.erase(cells.find_last_not_of(kBlanks) + 1);
    const std::u32string_view content = Trimmed(cells);
    if (IsComment(content) || (content == U"#" && IsEmptyComment(lines, index))) {
      CheckHeader(row.line, ToUtf8(content), game);
    } else if (const size_t tab = cells.find(U'\t'); tab != cells.npos) {
      FailAt(row, static_cast<int>(tab), "a tab has no fixed width; use spaces");
    } else if (!cells.empty() || !rows.empty()) {
      rows.push_back(std::move(row));
    }
  }
  while (!rows.empty() && rows.back().cells.empty()) rows.pop_back();
  if (rows.empty()) {
    throw std::invalid_argument("the level is empty: it has only blank lines and comments");
  }
  return rows;
}

void FailAt(const LevelRow& row, int x, const std::string& cause) {
  throw std::invalid_argument("line " + std::to_string(row.line) + ", column " +
                              std::to_string(x + 1) + ": " + cause);
}

std::string WriteLevelRows(const std::vector<std::u32string>& rows, std::string_view game) {
  std::string text = std::string(kHeaderStart) + std::to_string(kLevelFormatVersion);
  text.append(kHeaderSeparator).append(game).push_back('\n');
  for (const std::u32string_view row : rows) {
    text.append(ToUtf8(row.substr(0, row.find_last_not_of(U' ') + 1))).push_back('\n');
  }
  return text;
}

std::string Quoted(char32_t character) {
  if (!IsInvisible(character)) return '\'' + ToUtf8({&character, 1}) + '\'';
  std::array<char, sizeof("U+FFFFFFFF")> code{};
  std::snprintf(code.data(), code.size(), "U+%04X", static_cast<unsigned>(character));
  return code.data();
}

}  // namespace gridcade
