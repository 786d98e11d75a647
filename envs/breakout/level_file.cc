// Reads and writes a wall of bricks as text. docs/level-files.md gives the notation.
#include <algorithm>
#include <string>
#include <vector>

#include "envs/breakout/breakout.h"
#include "envs/breakout/built_in_level.h"
#include "envs/core/level_text.h"

namespace gridcade::breakout {
namespace {

constexpr char32_t kBrick = U'#';
constexpr char32_t kGap = U'.';
constexpr std::u32string_view kBricks = U"#=Xx█";
constexpr std::u32string_view kOtherGaps = U"-Oo";

bool Has(const LevelRow& row, std::u32string_view characters) {
  return row.cells.find_first_of(characters) != row.cells.npos;
}

// How a file draws its wall.
struct Notation {
  int step = 1;  // Characters from one cell to the next.
  std::u32string gaps = {kGap, U' '};
};

Notation NotationOf(const std::vector<LevelRow>& rows) {
  const auto any_has = [&](std::u32string_view characters) {
    return std::ranges::any_of(rows, [&](const LevelRow& row) { return Has(row, characters); });
  };
  Notation notation;
  // "# # #" has gaps, but where the gaps are drawn, as in "# . #", spaces only part the cells.
  const auto draws_gaps = [](const LevelRow& row) {
    return Has(row, kBricks) && Has(row, U".-Oo");
  };
  const auto is_spaced = [](const LevelRow& row) {
    return IsSpacedOut(row) && Trimmed(row.cells).find(U"  ") == std::u32string_view::npos;
  };
  if (std::ranges::all_of(rows, is_spaced) && std::ranges::any_of(rows, draws_gaps)) {
    notation.step = 2;
  }
  // Beside the usual gaps, another character is more likely a slip or a kind of brick.
  if (any_has(notation.step == 1 ? U". " : U".")) return notation;
  for (const char32_t gap : kOtherGaps) {
    // Whole rows of it could as well be another kind of brick.
    const auto parts_bricks = [&](const LevelRow& row) {
      return Has(row, {&gap, 1}) && Has(row, kBricks);
    };
    if (std::ranges::any_of(rows, parts_bricks)) return {notation.step, {gap, U' '}};
  }
  return notation;
}

BitRow ParseRow(const LevelRow& row, const Notation& notation) {
  BitRow bricks = 0;
  for (int x = 0; x < std::ssize(row.cells); ++x) {
    const char32_t character = row.cells[x];
    const bool is_brick = kBricks.find(character) != kBricks.npos;
    if (!is_brick && notation.gaps.find(character) == notation.gaps.npos) {
      FailAt(row, x,
             "unknown character " + Quoted(character) +
                 "; a brick is '#', '=', 'X', 'x' or '█', a gap is '.' or a space (or '-' or 'O', "
                 "if every gap is), and a comment starts with //");
    }
    if (x % notation.step != 0 && character != U' ') {
      FailAt(row, x, "spaces part the cells, so they must be in odd columns, and this one is not");
    }
    const int column = x / notation.step;
    if (column >= kColumns) {
      FailAt(row, x,
             "the level is too wide: draw at most " + std::to_string(kColumns) +
                 " columns of bricks, without the field's walls");
    }
    bricks |= static_cast<BitRow>(is_brick) << (kFirstColumn + column);
  }
  return bricks;
}

}  // namespace

std::string_view Game::BuiltInLevel() { return kBuiltInLevel; }

Level Game::ParseLevel(std::string_view text) {
  std::vector<LevelRow> rows = ReadLevelRows(text, kDescription.name);
  DropTitle(rows);
  const Notation notation = NotationOf(rows);
  Level level;
  for (int y = 0; y < std::ssize(rows); ++y) {
    const BitRow bricks = ParseRow(rows[y], notation);
    if (y >= kBrickRows) {
      FailAt(rows[y], 0,
             "the level is too tall: draw at most " + std::to_string(kBrickRows) +
                 " rows of bricks, without the field's walls");
    }
    level.bricks[y] = bricks;
  }
  if (level == Level{}) FailAt(rows.front(), 0, "the level has no brick; draw one as '#'");
  return level;
}

std::string Game::FormatLevel(const Level& level) {
  std::vector<std::u32string> rows;
  for (const BitRow bricks : level.bricks) {
    std::u32string& row = rows.emplace_back();
    for (int x = kFirstColumn; x <= kLastColumn; ++x) {
      row += (bricks >> x) & 1 ? kBrick : kGap;
    }
  }
  return WriteLevelRows(rows, kDescription.name);
}

}  // namespace gridcade::breakout
