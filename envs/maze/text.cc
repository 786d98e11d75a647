#include "envs/maze/text.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "envs/base/text.h"
#include "envs/maze/flood.h"

namespace gridcade::maze {
namespace {

constexpr std::u32string_view kWalls = U"#%Xx█";
constexpr std::u32string_view kSpaces = U" _";
constexpr char32_t kPlainCorridor = U'.';
constexpr char32_t kMargin = U'·';
constexpr size_t kNowhere = std::u32string_view::npos;
constexpr size_t kMarkLineLength = 72;

// Across fewer cells, both ends of a tunnel would be the same cell, or neighbours already.
constexpr int kMinTunnelSpan = 3;

// Indexed by Maze::ExitsOf. The first stroke of each is the one that is written.
constexpr std::array<std::u32string_view, 16> kStrokes = {
    U" ·",       U"╵╹",          U"╴╸",          U"┘╯┙┚┛╝╛╜",           U"╷╻",    U"│┃╽╿║",
    U"┐╮┑┒┓╗╕╖", U"┤┥┦┧┨┩┪┫╣╡╢", U"╶╺",          U"└╰┕┖┗╚╘╙",           U"─━╼╾═", U"┴┵┶┷┸┹┺┻╩╧╨",
    U"┌╭┍┎┏╔╒╓", U"├┝┞┟┠┡┢┣╠╞╟", U"┬┭┮┯┰┱┲┳╦╤╥", U"┼┽┾┿╀╁╂╃╄╅╆╇╈╉╊╋╬╪╫"};
constexpr std::array<std::string_view, 4> kCompass = {"north", "west", "south", "east"};

// Bit d is set if the character has a stroke in Direction d.
unsigned StrokesOf(char32_t character) {
  for (unsigned exits = 0; exits < kStrokes.size(); ++exits) {
    if (IsAmong(character, kStrokes[exits])) return exits;
  }
  return 0;
}

bool HasStroke(char32_t character, Direction direction) {
  return (StrokesOf(character) >> direction) & 1;
}

bool HasStrokes(const LevelRow& row) {
  return std::ranges::any_of(row.cells, [](char32_t cell) { return StrokesOf(cell) != 0; });
}

void ForEachCell(const Maze& maze, const auto& visit) {
  for (int8_t y = 0; y < maze.height; ++y) {
    for (int8_t x = 0; x < maze.width; ++x) visit(Cell{x, y});
  }
}

bool IsShortTunnel(const Maze& maze, Cell cell, Direction direction) {
  const int span = StepX(direction) != 0 ? maze.width : maze.height;
  const int along = StepX(direction) != 0 ? cell.x + StepX(direction) : cell.y + StepY(direction);
  return span < kMinTunnelSpan && (along < 0 || along == span);
}

std::u32string Widen(std::string_view ascii) { return {ascii.begin(), ascii.end()}; }

// The run of characters other than spaces that starts at `x`.
std::u32string_view WordAt(const LevelRow& row, size_t x) {
  const std::u32string_view rest = std::u32string_view(row.cells).substr(x);
  return rest.substr(0, rest.find(U' '));
}

size_t NextWord(const LevelRow& row, size_t x) { return row.cells.find_first_not_of(U' ', x); }

// An ASCII letter's two cases differ in this bit alone.
constexpr char32_t kLowerCase = U'a' ^ U'A';

bool IsLetter(char32_t character) {
  return (character | kLowerCase) >= U'a' && (character | kLowerCase) <= U'z';
}

std::u32string InLowerCase(std::u32string_view word) {
  std::u32string lower(word);
  for (char32_t& character : lower) character |= IsLetter(character) ? kLowerCase : 0;
  return lower;
}

std::optional<int> KindNamed(std::u32string_view name, std::span<const MarkKind> kinds) {
  for (size_t kind = 0; kind < kinds.size(); ++kind) {
    if (name == Widen(kinds[kind].name)) return static_cast<int>(kind);
  }
  return std::nullopt;
}

// Only a name in lower case counts, since "Ghost House" is a title.
bool StartsWithMark(const LevelRow& row, std::span<const MarkKind> kinds) {
  return !row.cells.empty() && KindNamed(WordAt(row, NextWord(row, 0)), kinds);
}

// A misspelt name still makes a line of marks, so that the message can list the right ones.
bool IsMarkLine(const LevelRow& row, std::span<const MarkKind> kinds) {
  if (row.cells.empty()) return false;
  return StartsWithMark(row, kinds) ||
         (std::ranges::all_of(WordAt(row, NextWord(row, 0)), IsLetter) &&
          std::ranges::any_of(row.cells, IsDigit) && IsAmong(U',', row.cells));
}

// Reads a number at `x`, and moves `x` past it. Numbers beyond any maze come out as kMaxSide.
int ReadCoordinate(const LevelRow& row, size_t& x) {
  if (!IsDigit(row.cells[x])) {
    FailAt(row, static_cast<int>(x), "expected a cell as column,row, such as 10,18");
  }
  int number = 0;
  for (; IsDigit(row.cells[x]); ++x) {
    number = std::min(number * 10 + static_cast<int>(row.cells[x] - U'0'), kMaxSide);
  }
  return number;
}

Cell ReadCell(const LevelRow& row, size_t& x) {
  const int column = ReadCoordinate(row, x);
  if (row.cells[x] != U',') FailAt(row, static_cast<int>(x), "expected a comma and then the row");
  x = std::min(NextWord(row, x + 1), row.cells.size());
  return {static_cast<int8_t>(column), static_cast<int8_t>(ReadCoordinate(row, x))};
}

std::string KnownCharacters(std::span<const MarkKind> kinds) {
  std::string known =
      "a maze has box-drawing strokes or walls ('#', '%', 'X' or '█'), spaces, '_', '.'";
  for (const MarkKind& kind : kinds) {
    const std::string name(kind.name);
    if (kind.letter != 0) known += ", " + Quoted(kind.letter) + " (" + name + ")";
    if (kind.door != 0) known += ", " + Quoted(kind.door) + " (" + name + " door)";
  }
  return known + ", and a comment starts with //";
}

// The kind of wall that the picture has most of.
char32_t WallOf(const std::vector<LevelRow>& picture) {
  std::u32string all;
  for (const LevelRow& row : picture) all += row.cells;
  return std::ranges::max(kWalls, {}, [&](char32_t wall) { return std::ranges::count(all, wall); });
}

// A picture may have a mark's letter in either case. Where it has both, they may well mean two
// things, as 'o' for a dot and 'O' for an energizer do.
void UnifyCase(std::vector<LevelRow>& picture, const MarkKind& kind,
               std::span<const MarkKind> kinds) {
  const char32_t other = kind.letter ^ kLowerCase;
  if (!IsLetter(other) || std::ranges::count(kinds, other, &MarkKind::letter) > 0) return;
  const bool has_own = std::ranges::any_of(
      picture, [&](const LevelRow& row) { return IsAmong(kind.letter, row.cells); });
  for (LevelRow& row : picture) {
    if (has_own && IsAmong(other, row.cells)) {
      FailAt(row, static_cast<int>(row.cells.find(other)),
             Quoted(other) + " and " + Quoted(kind.letter) +
                 " can't be mixed; use one of them for " + std::string(kind.name) +
                 " marks, and '.' for a plain corridor");
    }
    std::ranges::replace(row.cells, other, kind.letter);
  }
}

// Refuses every character that this style of picture doesn't have, and makes its walls kWall.
Drawing ReadDrawing(std::vector<LevelRow> picture, std::span<const MarkKind> kinds) {
  const bool walled = std::ranges::none_of(picture, HasStrokes);
  const char32_t wall = WallOf(picture);
  std::u32string anywhere = {U' ', kPlainCorridor};
  std::u32string between_walls = {wall, U'_'};
  for (const MarkKind& kind : kinds) {
    UnifyCase(picture, kind, kinds);
    if (kind.letter != 0) anywhere += kind.letter;
    if (kind.door != 0) between_walls += kind.door;
  }
  for (LevelRow& row : picture) {
    for (int x = 0; x < std::ssize(row.cells); ++x) {
      const char32_t c = row.cells[x];
      if (IsAmong(c, anywhere) || StrokesOf(c) != 0) continue;
      if (walled ? IsAmong(c, between_walls) : c == kMargin) continue;
      if (!walled && IsAmong(c, between_walls)) {
        FailAt(row, x,
               Quoted(c) + (c == wall ? " walls" : "") + " and box-drawing strokes can't be mixed");
      }
      if (walled && IsAmong(c, kWalls)) {
        FailAt(row, x, Quoted(c) + " can't be mixed with " + Quoted(wall) + " walls");
      }
      FailAt(row, x, "unknown character " + Quoted(c) + "; " + KnownCharacters(kinds));
    }
    std::ranges::replace(row.cells, wall, kWall);
  }
  return {std::move(picture), walled};
}

// Whether the corridors reach all four edges, so that reading finds the size from them alone.
bool FillsItsSize(const Maze& maze) {
  std::array<bool, 4> reaches{};
  maze.Corridors().ForEach([&](Cell cell) {
    reaches[kUp] |= cell.y == 0;
    reaches[kLeft] |= cell.x == 0;
    reaches[kDown] |= cell.y == maze.height - 1;
    reaches[kRight] |= cell.x == maze.width - 1;
  });
  return std::ranges::count(reaches, false) == 0;
}

}  // namespace

MazeText::MazeText(std::string_view text, std::string_view game, std::span<const MarkKind> kinds)
    : marks_(kinds.size()) {
  std::vector<LevelRow> rows = ReadLevelRows(text, game);
  if (!StartsWithMark(rows.front(), kinds)) DropTitle(rows);
  std::vector<LevelRow> picture;
  std::vector<LevelRow> mark_lines;
  for (LevelRow& row : rows)
    (IsMarkLine(row, kinds) ? mark_lines : picture).push_back(std::move(row));

  const auto is_drawn = [](const LevelRow& row) { return !row.cells.empty(); };
  picture.erase(picture.begin(), std::ranges::find_if(picture, is_drawn));
  if (picture.empty()) FailAt(mark_lines.front(), 0, "there are marks but no maze");
  while (!is_drawn(picture.back())) picture.pop_back();

  drawing_ = ReadDrawing(std::move(picture), kinds);
  maze_.width = drawing_.width();
  maze_.height = drawing_.height();
  ReadLetters(kinds);
  JoinStrokes();
  JoinLetters();
  for (const LevelRow& row : mark_lines) ReadMarkLine(row, kinds);
  for (int kind = 0; kind < std::ssize(kinds); ++kind) {
    if (kinds[kind].door != 0) ReadDoors(kind, kinds[kind]);
  }
  letters_.ForEach([&](Cell cell) {
    if (maze_.ExitsOf(cell) != 0) return;
    FailAtCell(cell, Quoted(drawing_.At(cell)) + " can't be reached: it has walls on every side");
  });
  CheckMarks(kinds);
}

std::vector<Cell> MazeText::Marked(int kind) const {
  std::vector<Cell> cells(marks_[kind].size());
  std::ranges::transform(marks_[kind], cells.begin(), &WrittenMark::cell);
  return cells;
}

void MazeText::CheckOutline(Cell start) const { drawing_.CheckOutline(Reachable(maze_, start)); }

void MazeText::FailAtCell(Cell cell, const std::string& cause) const {
  FailAt({drawing_.LineOf(cell)}, drawing_.IndexOf(cell), cause);
}

void MazeText::FailAtMark(int kind, int index, const std::string& cause) const {
  const WrittenMark& mark = marks_[kind][index];
  FailAt({mark.line, {}}, mark.x, cause);
}

void MazeText::ReadLetters(std::span<const MarkKind> kinds) {
  ForEachCell(maze_, [&](Cell cell) {
    const char32_t character = drawing_.At(cell);
    const auto kind = std::ranges::find(kinds, character, &MarkKind::letter);
    if (kind != kinds.end()) {
      marks_[kind - kinds.begin()].push_back({cell, drawing_.LineOf(cell), drawing_.IndexOf(cell)});
      letters_.Add(cell);
    } else if (character == kPlainCorridor) {
      letters_.Add(cell);
      dots_.Add(cell);
    } else if (walled() && IsAmong(character, kSpaces)) {
      spaces_.Add(cell);
    }
  });
}

void MazeText::JoinStrokes() {
  ForEachCell(maze_, [&](Cell cell) {
    for (const Direction direction : kDirections) {
      if (!HasStroke(drawing_.At(cell), direction)) continue;
      const Cell next = maze_.Neighbour(cell, direction);
      const bool met = letters_.Has(next) || HasStroke(drawing_.At(next), Reverse(direction));
      if (!met || IsShortTunnel(maze_, cell, direction)) {
        FailAtCell(cell, Quoted(drawing_.At(cell)) + " has an exit " +
                             std::string(kCompass[direction]) + " into a wall" + kStrokesHint);
      }
      maze_.Join(cell, direction);
    }
  });
}

void MazeText::JoinLetters() {
  const auto is_open = [&](Cell cell) { return letters_.Has(cell) || spaces_.Has(cell); };
  ForEachCell(maze_, [&](Cell cell) {
    for (const Direction direction : {kDown, kRight}) {
      const Cell next = maze_.Neighbour(cell, direction);
      // Among strokes, letters that happen to lie on opposite edges don't make a tunnel.
      const bool wraps = next.x + next.y <= cell.x + cell.y;
      if (wraps && (!walled() || IsShortTunnel(maze_, cell, direction))) continue;
      if (is_open(cell) && is_open(next)) maze_.Join(cell, direction);
    }
  });
}

void MazeText::ReadDoors(int kind, const MarkKind& passer) {
  const auto is_door = [&](Cell cell) { return drawing_.At(cell) == passer.door; };
  Cells house;
  ForEachCell(maze_, [&](Cell cell) {
    if (!is_door(cell) || cell.y + 1 == maze_.height) return;
    const Cell below = maze_.Neighbour(cell, kDown);
    if (!letters_.Has(below) && !spaces_.Has(below)) return;
    Reachable(maze_, below).ForEach([&](Cell inside) { house.Add(inside); });
  });
  const std::string door = Quoted(passer.door) + " is a " + std::string(passer.name) + " door";
  ForEachCell(maze_, [&](Cell cell) {
    if (!is_door(cell)) return;
    const Cell above = maze_.Neighbour(cell, kUp);
    if (cell.y == 0 || maze_.ExitsOf(above) == 0 || house.Has(above)) {
      FailAtCell(cell, door + ", which needs a corridor above it and a closed house below it");
    }
  });
  house.ForEach([&](Cell cell) {
    if (spaces_.Has(cell) || drawing_.At(cell) == passer.letter) return;
    FailAtCell(cell, Quoted(drawing_.At(cell)) + " is shut in the house: " + door);
  });

  for (Cells& exits : maze_.exits) exits = exits.Without(house);
  letters_ = letters_.Without(house);
  spaces_ = spaces_.Without(house);
  std::erase_if(marks_[kind], [&](const WrittenMark& mark) {
    return Inside(maze_, mark.cell) && house.Has(mark.cell);
  });
  ForEachCell(maze_, [&](Cell cell) {
    if (!is_door(cell) || (cell.x > 0 && is_door(maze_.Neighbour(cell, kLeft)))) return;
    Cell last = cell;
    while (is_door({static_cast<int8_t>(last.x + 1), last.y})) ++last.x;
    MarkAboveDoor(kind, cell, last);
  });
}

// A wide door makes one mark, at its middle, unless one stands above it already.
void MazeText::MarkAboveDoor(int kind, Cell left, Cell right) {
  for (const WrittenMark& mark : marks_[kind]) {
    if (mark.cell.y == left.y - 1 && mark.cell.x >= left.x && mark.cell.x <= right.x) return;
  }
  const Cell middle = {static_cast<int8_t>((left.x + right.x) / 2), left.y};
  marks_[kind].push_back(
      {maze_.Neighbour(middle, kUp), drawing_.LineOf(middle), drawing_.IndexOf(middle)});
}

void MazeText::ReadMarkLine(LevelRow row, std::span<const MarkKind> kinds) {
  row.cells.resize(std::min({row.cells.find(U'#'), row.cells.find(U"//"), row.cells.size()}));
  size_t x = NextWord(row, 0);
  const std::optional<int> kind = KindNamed(InLowerCase(WordAt(row, x)), kinds);
  if (!kind) FailAt(row, static_cast<int>(x), "unknown mark; the marks are " + ListOf(kinds));
  x = std::min(NextWord(row, x + WordAt(row, x).size()), row.cells.size());
  do {
    const int start = static_cast<int>(x);
    marks_[*kind].push_back({ReadCell(row, x), row.line, start});
    x = NextWord(row, x);
  } while (x != kNowhere);
}

void MazeText::CheckMarks(std::span<const MarkKind> kinds) const {
  const Cell last = {static_cast<int8_t>(maze_.width - 1), static_cast<int8_t>(maze_.height - 1)};
  for (int kind = 0; kind < std::ssize(kinds); ++kind) {
    const std::string name(kinds[kind].name);
    for (int index = 0; index < std::ssize(marks_[kind]); ++index) {
      const Cell cell = marks_[kind][index].cell;
      if (index == kinds[kind].max_cells) {
        FailAtMark(kind, index,
                   "too many " + name + " marks: the most is " + std::to_string(index));
      }
      if (!Inside(maze_, cell)) {
        FailAtMark(kind, index, name + " is outside the maze, which ends at " + ToString(last));
      }
      if (maze_.ExitsOf(cell) == 0) {
        FailAtMark(kind, index, name + " " + ToString(cell) + " is not on a corridor");
      }
    }
  }
}

std::string WriteMazeText(const Maze& maze, std::span<const Mark> marks, std::string_view game,
                          std::span<const MarkKind> kinds) {
  std::vector<std::u32string> rows(maze.height);
  const char32_t blank = FillsItsSize(maze) ? U' ' : kMargin;
  ForEachCell(maze, [&](Cell cell) {
    const unsigned exits = maze.ExitsOf(cell);
    rows[cell.y] += exits == 0 ? blank : kStrokes[exits].front();
  });
  for (std::u32string& row : rows) row.erase(row.find_last_not_of(U' ') + 1);

  if (!marks.empty()) rows.emplace_back();
  for (int kind = 0; kind < std::ssize(kinds); ++kind) {
    bool begun = false;
    for (const Mark& mark : marks) {
      if (mark.kind != kind) continue;
      if (!begun || rows.back().size() > kMarkLineLength) rows.push_back(Widen(kinds[kind].name));
      begun = true;
      rows.back().append(U" ").append(Widen(ToString(mark.cell)));
    }
  }
  return WriteLevelRows(rows, game);
}

std::string ToString(Cell cell) { return std::to_string(cell.x) + "," + std::to_string(cell.y); }

void CheckMaze(const Maze& maze) {
  const BitRow columns = FirstBits(maze.width);
  for (int y = 0; y < kMaxSide; ++y) {
    for (const Cells& exits : maze.exits) {
      Require((exits.rows[y] & ~(y < maze.height ? columns : 0)) == 0, "exits lie inside the maze");
    }
  }
  for (int y = 0; y < maze.height; ++y) {
    const BitRow right = maze.exits[kRight].rows[y];
    const BitRow entered = ((right << 1) | (right >> (maze.width - 1))) & columns;
    Require(entered == maze.exits[kLeft].rows[y] &&
                maze.exits[kDown].rows[y] == maze.exits[kUp].rows[(y + 1) % maze.height],
            "every exit has one that leads back");
  }
}

}  // namespace gridcade::maze
