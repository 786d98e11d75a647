// Rewrites text so that it leaves nothing to decide: comments go, and every cell is drawn. The
// game's own reader does the rest. What this file does is fixed by 0.1.0, faults and all.
#include "envs/core/stored_level.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "envs/base/text.h"
#include "envs/core/level_text.h"
#include "envs/core/registry.h"

namespace gridcade {
namespace {
namespace first_release {

using Line = std::u32string_view;

bool HasWord(Line line) {
  const auto is_letter = [](char32_t c) {
    return (c >= U'a' && c <= U'z') || (c >= U'A' && c <= U'Z') || (c >= 0xC0 && c < 0x2000) ||
           (c >= 0x3040 && c < 0xD800);
  };
  return std::ranges::adjacent_find(line, [&](char32_t a, char32_t b) {
           return is_letter(a) && is_letter(b) && a != b &&
                  !(IsAmong(a, U"GOPgop") && IsAmong(b, U"GOPgop"));
         }) != line.end();
}

bool IsHashComment(Line line) {
  if (line.rfind(U'#') == 0) return HasWord(line);
  if (line.ends_with(U'#') || !(line.starts_with(U"# ") || line.starts_with(U"## "))) return false;
  line.remove_prefix(line.find(U' ') + 1);
  return HasWord(line.substr(0, line.find_first_of(U" #")));
}

bool IsComment(Line line) {
  return line.starts_with(U"//") || line.starts_with(U';') || IsHashComment(line);
}

bool IsEmptyComment(const std::vector<LevelRow>& lines, int index) {
  constexpr int kLongestRun = 64;
  if (Trimmed(lines[index].cells) != U"#") return false;
  const auto neighbour = [&](int step) {
    for (int at = index + step;
         at >= 0 && at < std::ssize(lines) && std::abs(at - index) < kLongestRun; at += step) {
      if (Trimmed(lines[at].cells) != U"#") return Trimmed(lines[at].cells);
    }
    return Line();
  };
  const std::array sides = {neighbour(-1), neighbour(1)};
  if (std::ranges::none_of(sides, IsHashComment)) return false;
  if (!std::ranges::all_of(sides, [](Line side) { return side.empty() || IsComment(side); })) {
    FailAt(lines[index], 0, "a lone '#' stands between a comment and a row");
  }
  return true;
}

void RequireOnly(const LevelRow& row, Line characters) {
  const size_t x = row.cells.find_first_not_of(characters);
  if (x != Line::npos)
    FailAt(row, static_cast<int>(x), "unknown character " + Quoted(row.cells[x]));
}

std::string RewriteBricks(const std::vector<LevelRow>& rows) {
  std::string text;
  for (const LevelRow& row : rows) {
    RequireOnly(row, U"#=Xx█. ");
    for (const char32_t c : row.cells) text += IsAmong(c, U". ") ? '.' : '#';
    text += '\n';
  }
  return text;
}

// Every space and every cell beyond the end of a row was a corridor. In Pac-Man, an 'o' or an 'F'
// kept the dots off the spaces as a '.' does, so it becomes a '.' with a line of marks.
std::string RewriteWalls(const std::vector<Line>& picture, bool is_pacman) {
  size_t indent = Line::npos;
  size_t end = 0;
  for (const Line row : picture) {
    indent = std::min(indent, row.find_first_not_of(U' '));
    end = std::max(end, row.size());
  }
  if (end - indent > kMaxSide) throw std::invalid_argument("the maze is too large");
  std::string text;
  std::string marks;
  int y = 0;
  for (const Line row : picture) {
    if (row.empty() && y == 0) continue;
    for (size_t x = indent; x < end && !row.empty(); ++x) {
      char32_t c = x < row.size() && row[x] != U' ' ? row[x] : U'_';
      if (is_pacman && IsAmong(c, U"oF")) {
        marks += Concat(c == U'o' ? "energizer " : "fruit ", x - indent, ",", y, "\n");
        c = U'.';
      }
      text += ToUtf8({&c, 1});
    }
    text += '\n';
    ++y;
  }
  return text + marks;
}

std::string RewriteMaze(const std::vector<LevelRow>& rows, bool is_pacman) {
  const auto is_stroke = [](char32_t c) { return c >= U'─' && c <= U'╿'; };
  const auto is_cell = [&](char32_t c) { return is_stroke(c) || IsAmong(c, U"#. ·PGFo"); };
  std::vector<Line> picture;
  std::string as_typed;
  std::string marks;
  bool walled = true;
  for (const LevelRow& row : rows) {
    if (std::ranges::all_of(row.cells, is_cell)) {
      picture.emplace_back(row.cells);
      as_typed += ToUtf8(row.cells) + '\n';
      walled &= std::ranges::none_of(row.cells, is_stroke);
    } else {
      RequireOnly(row, U"abcdefghijklmnopqrstuvwxyz0123456789, ");
      marks += ToUtf8(row.cells) + '\n';
    }
  }
  if (std::ranges::count(picture, Line()) == std::ssize(picture))
    throw std::invalid_argument("there is no maze");
  return (walled ? RewriteWalls(picture, is_pacman) : as_typed) + marks;
}

}  // namespace first_release
}  // namespace

std::string UpgradeStoredLevel(std::string_view game_name, std::string_view text) {
  const GameTable& game = FindGame(game_name);
  const std::string_view name = game.description.name;
  if (!game.has_level_files()) throw std::invalid_argument(Concat(name, " has no level files"));
  if (name != "breakout" && name != "crush_roller" && name != "pacman") {
    return game.RereadLevel(text);
  }

  std::string headers;
  std::vector<LevelRow> rows;
  const std::vector<LevelRow> lines = ReadLevelLines(text);
  for (int index = 0; index < std::ssize(lines); ++index) {
    const std::u32string_view content = Trimmed(lines[index].cells);
    if (content.starts_with(U"// gridcade")) headers += ToUtf8(content) + '\n';
    if (first_release::IsComment(content) || first_release::IsEmptyComment(lines, index)) continue;
    rows.push_back(lines[index]);
  }
  return game.RereadLevel(headers + (name == "breakout"
                                         ? first_release::RewriteBricks(rows)
                                         : first_release::RewriteMaze(rows, name == "pacman")));
}

}  // namespace gridcade
