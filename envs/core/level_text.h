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
  int line;  // In the file, from 1.
  std::u32string cells;
};

// The picture in a level file: at least one row, and no blank row at either end. Drops a
// byte-order mark, comments, and spaces at the ends of lines; every kind of space becomes ' '.
// Indentation stays, so a cell's index plus one is its column in the file. Throws
// std::invalid_argument for text that is too long, not UTF-8, empty, or has a header that names
// another game or a newer format, and for a tab in the picture.
//
// A comment is a line that starts with "//" or ';', or one that starts with its only '#' and holds
// a word. A word has two different letters side by side, other than a maze's marks G, o and P. So
// "# my maze" is a comment, as are "## my maze" and "# maze #1", whose first word follows at once.
// "#P.o G#", "#.typo.#" and "##### top wall" are rows.
std::vector<LevelRow> ReadLevelRows(std::string_view text, std::string_view game);

// Throws std::invalid_argument as "line 3, column 7: cause". `x` is an index into row.cells.
[[noreturn]] void FailAt(const LevelRow& row, int x, const std::string& cause);

// The rows as UTF-8, below a comment line that gives the format version and the game.
std::string WriteLevelRows(const std::vector<std::u32string>& rows, std::string_view game);

// A character as UTF-8 in quotes, or as U+200B if it is invisible, for messages.
std::string Quoted(char32_t character);

}  // namespace gridcade
