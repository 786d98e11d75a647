#include "envs/core/level_text.h"

#include <utf8/checked.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade {
namespace {

constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr std::string_view kHeaderStart = "// gridcade level ";
constexpr std::string_view kHeaderSeparator = ": ";
constexpr std::u32string_view kBlanks = U" \t";
// The letters that stand for something in a picture of some game.
constexpr std::u32string_view kPictureLetters = U"FGOPXox";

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

// Letters of any script count. The gaps hold punctuation, box drawing, shapes and emoji.
bool IsLetter(char32_t c) {
  return (c >= U'a' && c <= U'z') || (c >= U'A' && c <= U'Z') || (c >= 0xC0 && c < 0x2000) ||
         (c >= 0x3040 && c < 0xD800);
}

// Box drawing and blocks.
bool IsGraphic(char32_t c) { return c >= 0x2500 && c < 0x25A0; }

std::u32string_view LeadingLetters(std::u32string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, IsLetter)};
}

// A word has a letter that no picture has. So that a slip in a row makes none, it also has a second
// letter, other than the X of bricks and walls, and a third if it is among dots.
bool IsWordAt(std::u32string_view line, size_t x) {
  const std::u32string_view run = LeadingLetters(line.substr(x));
  const size_t foreign = run.find_first_not_of(kPictureLetters);
  if (foreign == run.npos) return false;
  const std::u32string_view after = line.substr(x + run.size());
  const bool among_dots = line.substr(0, x).ends_with(U'.') || after.starts_with(U"..");
  return run.find_first_not_of(std::u32string{U'X', U'x', run[foreign]}) != run.npos &&
         (run.size() > 2 || !among_dots);
}

bool HasWord(std::u32string_view line) {
  for (size_t x = 0; x < line.size(); x += LeadingLetters(line.substr(x)).size() + 1) {
    if (IsWordAt(line, x)) return true;
  }
  return false;
}

std::u32string_view UpToSpace(std::u32string_view text) { return text.substr(0, text.find(U' ')); }

// '#' is also a wall and a brick, so a line is a comment only if it has a word and starts as no row
// does. Any other is taken as a row, which is refused if it has a character that no row may have.
bool IsHashComment(std::u32string_view line) {
  if (!line.starts_with(U'#') || line.ends_with(U'#')) return false;
  if (line.rfind(U'#') != 0) {
    return (line.starts_with(U"# ") || line.starts_with(U"## ")) &&
           HasWord(UpToSpace(line.substr(line.find(U' ') + 1)));
  }
  if (IsAmong(line[1], U".=") || IsGraphic(line[1])) return false;
  if (IsAmong(line[1], kPictureLetters) && UpToSpace(line).size() > 2) return IsWordAt(line, 1);
  const std::u32string_view text = Trimmed(line.substr(1));
  return HasWord(text.starts_with(U'.') ? UpToSpace(text) : text);
}

bool IsComment(std::u32string_view line) {
  return line.starts_with(U"//") || line.starts_with(U';') || IsHashComment(line);
}

bool IsUnderline(std::u32string_view text) {
  return text.size() >= 3 && IsAmong(text[0], U"=-*~_") &&
         text.find_first_not_of(text[0]) == text.npos;
}

// "#" or "# =====": by itself a row, but among '#' comments perhaps their frame.
bool IsRule(std::u32string_view line) {
  return line == U"#" || (line.starts_with(U'#') && IsUnderline(Trimmed(line.substr(1))));
}

// Whether a rule is part of a block of '#' comments. Refuses one that could as well be a row.
bool FramesComment(const std::vector<LevelRow>& lines, int index, bool above_picture) {
  constexpr int kLongestRun = 64;  // Longer than any picture, and it bounds the search.
  const auto neighbour = [&](int step) {
    for (int at = index + step;
         at >= 0 && at < std::ssize(lines) && std::abs(at - index) < kLongestRun; at += step) {
      if (!IsRule(Trimmed(lines[at].cells))) return Trimmed(lines[at].cells);
    }
    return std::u32string_view();
  };
  const std::array sides = {neighbour(-1), neighbour(1)};
  if (std::ranges::none_of(sides, IsHashComment)) return false;
  const bool lone = Trimmed(lines[index].cells) == U"#";
  if ((lone || above_picture) &&
      std::ranges::all_of(sides, [](auto side) { return side.empty() || IsComment(side); })) {
    return true;
  }
  FailAt(lines[index], 0,
         std::string(lone ? "a lone '#'" : "a line like this") +
             " beside a '#' comment could be a comment or a row; start the comments with //");
}

// Two equal runs of one character around a '#' comment, set apart from what follows.
void RefuseBanner(const std::vector<LevelRow>& lines, const std::vector<LevelRow>& rows) {
  if (rows.size() > 2 && rows[2].cells.empty() && rows[0].cells == rows[1].cells &&
      rows[0].cells.find_first_not_of(std::u32string{U' ', rows[0].cells.back()}) ==
          std::u32string::npos &&
      IsHashComment(Trimmed(lines[rows[0].line].cells))) {
    FailAt(rows[0], 0,
           "this could be the frame of the comment below or a row; start the comments with //");
  }
}

bool IsTitle(std::u32string_view line, std::u32string_view below) {
  if (!IsLetter(line[0]) || !HasWord(line)) return false;
  if (IsAmong(line[0], kPictureLetters) && !IsWordAt(line, 0)) return false;
  // A row in letters of its own, a row with a slip, and a misspelt line of marks.
  if (UpToSpace(line) == line && line.size() == below.size()) return false;
  if (line.find(U"..") != line.npos || line.find_first_of(U"#%") != line.npos ||
      std::ranges::any_of(line, IsGraphic)) {
    return false;
  }
  int numbers = 0;
  for (size_t x = 1; x < line.size(); ++x) numbers += IsDigit(line[x]) && !IsDigit(line[x - 1]);
  return numbers < 2;
}

// "ghosts 2" or "lives=1", but not "level 1".
bool IsLikeASetting(std::u32string_view line) {
  const std::u32string_view name =
      line.substr(0, line.find_first_not_of(U"abcdefghijklmnopqrstuvwxyz_"));
  return !name.empty() && name != U"level" && IsDigit(line.back()) &&
         line.find_first_not_of(U" =:0123456789", name.size()) == line.npos;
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
           Concat("the level is in format ", digits, ", and this Gridcade reads up to ",
                  kLevelFormatVersion));
  }
  if (named != game) FailAt({line}, 0, Concat("the level is for ", named, ", not ", game));
}

}  // namespace

std::vector<LevelRow> ReadLevelLines(std::string_view text) {
  if (text.size() > kMaxLevelBytes) {
    throw std::invalid_argument("the level is too large: a level file has at most " +
                                std::to_string(kMaxLevelBytes) + " bytes");
  }
  // UTF-16 of plain letters is valid UTF-8 but for its zero bytes, which no text has.
  const std::string_view::iterator end =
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
  for (LevelRow& row : lines) {
    row.typed_length = static_cast<int>(row.cells.size());
    row.cells.erase(row.cells.find_last_not_of(kBlanks) + 1);
  }
  return lines;
}

std::vector<LevelRow> ReadLevelRows(std::string_view text, std::string_view game) {
  std::vector<LevelRow> rows;
  const std::vector<LevelRow> lines = ReadLevelLines(text);
  for (int index = 0; index < std::ssize(lines); ++index) {
    const LevelRow& row = lines[index];
    const std::u32string_view content = Trimmed(row.cells);
    if (IsComment(content) || (IsRule(content) && FramesComment(lines, index, rows.empty()))) {
      CheckHeader(row.line, ToUtf8(content), game);
    } else if (const size_t tab = row.cells.find(U'\t'); tab != row.cells.npos) {
      FailAt(row, static_cast<int>(tab), "a tab has no fixed width; use spaces");
    } else if (!content.empty() || !rows.empty()) {
      rows.push_back(row);
    }
  }
  while (!rows.empty() && rows.back().cells.empty()) rows.pop_back();
  if (rows.empty()) {
    throw std::invalid_argument("the level is empty: it has only blank lines and comments");
  }
  RefuseBanner(lines, rows);
  return rows;
}

void DropTitle(std::vector<LevelRow>& rows) {
  if (rows.size() < 2 || !IsTitle(Trimmed(rows[0].cells), Trimmed(rows[1].cells))) return;
  if (IsLikeASetting(Trimmed(rows[0].cells))) {
    FailAt(rows[0], 0, "a level file can't set an option; if this is a title, start it with //");
  }
  if (IsUnderline(Trimmed(rows[1].cells))) {
    FailAt(rows[1], 0, "this could underline the title or be a row; start the title with //");
  }
  rows.erase(rows.begin(), std::find_if(rows.begin() + 1, rows.end(),
                                        [](const LevelRow& row) { return !row.cells.empty(); }));
}

std::u32string_view Trimmed(std::u32string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  return line.substr(0, line.find_last_not_of(kBlanks) + 1);
}

bool IsSpacedOut(const LevelRow& row) {
  return std::ranges::adjacent_find(row.cells, [](char32_t a, char32_t b) {
           return a != U' ' && b != U' ';
         }) == row.cells.end();
}

void FailAt(const LevelRow& row, int x, const std::string& cause) {
  throw std::invalid_argument(Concat("line ", row.line, ", column ", x + 1, ": ", cause));
}

std::string WriteLevelRows(const std::vector<std::u32string>& rows, std::string_view game) {
  std::string text = Concat(kHeaderStart, kLevelFormatVersion, kHeaderSeparator, game, '\n');
  for (const std::u32string_view row : rows) {
    text.append(ToUtf8(row.substr(0, row.find_last_not_of(U' ') + 1))).push_back('\n');
  }
  return text;
}

std::string ToUtf8(std::u32string_view characters) {
  std::string text;
  utf8::utf32to8(characters.begin(), characters.end(), std::back_inserter(text));
  return text;
}

std::string Quoted(char32_t character) {
  if (!IsInvisible(character)) return '\'' + ToUtf8({&character, 1}) + '\'';
  std::array<char, sizeof("U+FFFFFFFF")> code{};
  std::snprintf(code.data(), code.size(), "U+%04X", static_cast<unsigned>(character));
  return code.data();
}

}  // namespace gridcade
