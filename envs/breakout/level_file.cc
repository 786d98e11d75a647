// Reads and writes a wall of bricks as text. docs/level-files.md gives the notation.
#include <string>
#include <vector>

#include "envs/breakout/breakout.h"
#include "envs/breakout/built_in_level.h"
#include "envs/core/level_text.h"

namespace gridcade::breakout {
namespace {

// The first of each is the one that is written.
constexpr std::u32string_view kBrickMarks = U"#=Xx█";
constexpr std::u32string_view kGapMarks = U". ";

BitRow ParseRow(const LevelRow& row) {
  BitRow bricks = 0;
  for (int x = 0; x < std::ssize(row.cells); ++x) {
    const char32_t mark = row.cells[x];
    const bool is_brick = kBrickMarks.find(mark) != kBrickMarks.npos;
    if (!is_brick && kGapMarks.find(mark) == kGapMarks.npos) {
      FailAt(row, x,
             Quoted(mark) +
                 " is neither a brick ('#') nor a gap ('.' or a space); a comment starts with //");
    }
    if (x >= kColumns) {
      FailAt(row, x,
             "the level is too wide: draw at most " + std::to_string(kColumns) +
                 " columns of bricks, without the field's walls");
    }
    bricks |= static_cast<BitRow>(is_brick) << (kFirstColumn + x);
  }
  return bricks;
}

}  // namespace

std::string_view Game::BuiltInLevel() { return kBuiltInLevel; }

Level Game::ParseLevel(std::string_view text) {
  const std::vector<LevelRow> rows = ReadLevelRows(text, kDescription.name);
  Level level;
  for (int y = 0; y < std::ssize(rows); ++y) {
    const BitRow bricks = ParseRow(rows[y]);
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
      row += (bricks >> x) & 1 ? kBrickMarks.front() : kGapMarks.front();
    }
  }
  return WriteLevelRows(rows, kDescription.name);
}

}  // namespace gridcade::breakout
