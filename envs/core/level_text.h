// Reads the text of a level file, however it was saved, into rows of characters.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gridcade {

inline constexpr size_t kMaxLevelBytes = 64 * 1024;
inline constexpr int kLevelFormatVersion = 1;

struct LevelRow {
  int line;  // The file's lines count from 1.
  std::u32string cells;
  int typed_length = 0;  // It includes the spaces that ended the line.
};

// Every line of a file, less a byte-order mark and the blanks that end it. Every kind of space
// becomes ' '. Indentation stays, so a cell's index plus one is its column in the file. Throws
// std::invalid_argument for text that is too long or not UTF-8.
std::vector<LevelRow> ReadLevelLines(std::string_view text);

// The lines that are not comments: at least one, and no blank one at either end.
// docs/level-files.md says what a comment is. Also throws for a header that names another game or a
// newer format, for a tab, and for a line that could as well be a comment as a row.
std::vector<LevelRow> ReadLevelRows(std::string_view text, std::string_view game);

// Drops the first row, and the blank ones below it, if it is a title such as "Level 1". Leaves at
// least one row.
void DropTitle(std::vector<LevelRow>& rows);

inline bool IsAmong(char32_t c, std::u32string_view set) { return set.find(c) != set.npos; }
inline bool IsDigit(char32_t c) { return c >= U'0' && c <= U'9'; }

// The line without the spaces and tabs around it.
std::u32string_view Trimmed(std::u32string_view line);

// Whether no two characters other than spaces stand side by side, as in "# . . #".
bool IsSpacedOut(const LevelRow& row);

// Throws std::invalid_argument as "line 3, column 7: cause". `x` is an index into row.cells.
[[noreturn]] void FailAt(const LevelRow& row, int x, const std::string& cause);

// The rows as UTF-8, below a comment line that gives the format version and the game.
std::string WriteLevelRows(const std::vector<std::u32string>& rows, std::string_view game);

std::string ToUtf8(std::u32string_view characters);

// A character as UTF-8 in quotes, or as U+200B if it is invisible, for messages.
std::string Quoted(char32_t character);

}  // namespace gridcade
