#include "envs/maze/text.h"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <utility>

namespace gridcade::maze {
namespace {

constexpr char32_t kWall = U'#';
constexpr char32_t kPlainCorridor = U'.';
constexpr char32_t kMargin = U'·';
constexpr size_t kNowhere = std::u32string_view::npos;
constexpr size_t kMarkLineLength = 72;

// Across fewer cells, both ends of a tunnel would be the same cell, or neighbours already.
constexpr int kMinTunnelSpan = 3;

// By Maze::ExitsOf. The first of each is the one that is written.
constexpr std::array<std::u32string_view, 16> kStrokes = {
    U" ·",       U"╵╹",          U"╴╸",          U"┘╯┙┚┛╝╛╜",           U"╷╻",    U"│┃╽╿║",
    U"┐╮┑┒┓╗╕╖", U"┤┥┦┧┨┩┪┫╣╡╢", U"╶╺",          U"└╰┕┖┗╚╘╙",           U"─━╼╾═", U"┴┵┶┷┸┹┺┻╩╧╨",
    U"┌╭┍┎┏╔╒╓", U"├┝┞┟┠┡┢┣╠╞╟", U"┬┭┮┯┰┱┲┳╦╤╥", U"┼┽┾┿╀╁╂╃╄╅╆╇╈╉╊╋╬╪╫"};
constexpr std::array<std::string_view, 4> kCompass = {"north", "west", "south", "east"};

// Bit d is set if the character has a stroke in Direction d.
unsigned StrokesOf(char32_t character) {
  for (unsigned exits = 0; exits < kStrokes.size(); ++exits) {
    if (kStrokes[exits].find(character) != kNowhere) return exits;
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

bool IsDigit(char32_t character) { return character >= U'0' && character <= U'9'; }

std::optional<int> KindNamed(std::u32string_view name, std::span<const MarkKind> kinds) {
  for (size_t kind = 0; kind < kinds.size(); ++kind) {
    if (name == Widen(kinds[kind].name)) return static_cast<int>(kind);
  }
  return std::nullopt;
}

// A misspelt name still makes a line of marks, so that the message can list the right ones.
bool IsMarkLine(const LevelRow& row, std::span<const MarkKind> kinds) {
  if (row.cells.empty() || HasStrokes(row) || row.cells.find(kWall) != kNowhere) return false;
  return KindNamed(WordAt(row, NextWord(row, 0)), kinds) || std::ranges::any_of(row.cells, IsDigit);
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
  std::string known = "a maze has box-drawing strokes or '#' walls, spaces, '.'";
  for (const MarkKind& kind : kinds) {
    if (kind.letter != 0) known += ", " + Quoted(kind.letter) + " (" + std::string(kind.name) + ")";
  }
  return known + ", and a comment starts with //";
}

// Whether the corridors reach all four edges, so that reading finds the size from them alone.
bool FillsItsSize(const Maze& maze) {
  std::array<bool, 4> reaches{};
  ForEachCell(maze, [&](Cell cell) {
    if (maze.ExitsOf(cell) == 0) return;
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
  std::vector<LevelRow> mark_lines;
  for (LevelRow& row : ReadLevelRows(text, game)) {
    (IsMarkLine(row, kinds) ? mark_lines : picture_).push_back(std::move(row));
  }

  const auto is_drawn = [](const LevelRow& row) { return !row.cells.empty(); };
  picture_.erase(picture_.begin(), std::ranges::find_if(picture_, is_drawn));
  if (picture_.empty()) FailAt(mark_lines.front(), 0, "there are marks but no maze");
  while (!is_drawn(picture_.back())) picture_.pop_back();

  walled_ = std::ranges::none_of(picture_, HasStrokes);
  for (const LevelRow& row : picture_) {
    if (walled_ && !is_drawn(row)) {
      FailAt(row, 0, "a blank line splits the maze; remove it, or draw an open row with '.'");
    }
  }
  Measure();
  ReadLetters(kinds);
  JoinStrokes();
  JoinLetters();
  for (const LevelRow& row : mark_lines) ReadMarkLine(row, kinds);
  CheckMarks(kinds);
}

std::vector<Cell> MazeText::Marked(int kind) const {
  std::vector<Cell> cells(marks_[kind].size());
  std::ranges::transform(marks_[kind], cells.begin(), &WrittenMark::cell);
  return cells;
}

void MazeText::FailAtCell(Cell cell, const std::string& cause) const {
  FailAt(picture_[cell.y], indent_ + cell.x, cause);
}

void MazeText::FailAtMark(int kind, int index, const std::string& cause) const {
  const WrittenMark& mark = marks_[kind][index];
  FailAt({mark.line, {}}, mark.x, cause);
}

char32_t MazeText::At(Cell cell) const {
  const std::u32string& row = picture_[cell.y].cells;
  const size_t x = indent_ + cell.x;
  return x < row.size() ? row[x] : U' ';
}

void MazeText::Measure() {
  size_t indent = kNowhere;
  for (const LevelRow& row : picture_) indent = std::min(indent, NextWord(row, 0));
  indent_ = static_cast<int>(indent);

  const std::string limit = "the maze is too large: it may have " + std::to_string(kMaxSide);
  if (std::ssize(picture_) > kMaxSide) FailAt(picture_[kMaxSide], indent_, limit + " rows");
  maze_.height = static_cast<int8_t>(picture_.size());
  for (const LevelRow& row : picture_) {
    const int width = static_cast<int>(row.cells.size()) - indent_;
    if (width > kMaxSide) FailAt(row, indent_ + kMaxSide, limit + " columns");
    maze_.width = static_cast<int8_t>(std::max<int>(maze_.width, width));
  }
}

void MazeText::ReadLetters(std::span<const MarkKind> kinds) {
  ForEachCell(maze_, [&](Cell cell) {
    const char32_t character = At(cell);
    const auto kind = std::ranges::find(kinds, character, &MarkKind::letter);
    if (character != 0 && kind != kinds.end()) {
      marks_[kind - kinds.begin()].push_back({cell, picture_[cell.y].line, indent_ + cell.x});
      letters_.Add(cell);
    } else if (character == kPlainCorridor) {
      letters_.Add(cell);
    } else if (character == U' ') {
      if (walled_) spaces_.Add(cell);
    } else if (character == kWall) {
      if (!walled_) FailAtCell(cell, "'#' walls and box-drawing strokes can't be mixed");
    } else if (StrokesOf(character) == 0 && (walled_ || character != kMargin)) {
      FailAtCell(cell, "unknown character " + Quoted(character) + "; " + KnownCharacters(kinds));
    }
  });
}

void MazeText::JoinStrokes() {
  ForEachCell(maze_, [&](Cell cell) {
    for (const Direction direction : kDirections) {
      if (!HasStroke(At(cell), direction)) continue;
      const Cell next = maze_.Neighbour(cell, direction);
      const bool met = letters_.Has(next) || HasStroke(At(next), Reverse(direction));
      if (!met || IsShortTunnel(maze_, cell, direction)) {
        FailAtCell(cell, Quoted(At(cell)) + " has an exit " + std::string(kCompass[direction]) +
                             " into a wall");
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
      if (wraps && (!walled_ || IsShortTunnel(maze_, cell, direction))) continue;
      if (is_open(cell) && is_open(next)) maze_.Join(cell, direction);
    }
  });
  ForEachCell(maze_, [&](Cell cell) {
    if (letters_.Has(cell) && maze_.ExitsOf(cell) == 0) {
      FailAtCell(cell, Quoted(At(cell)) + " can't be reached: it has walls on every side");
    }
  });
}

void MazeText::ReadMarkLine(const LevelRow& row, std::span<const MarkKind> kinds) {
  size_t x = NextWord(row, 0);
  const std::optional<int> kind = KindNamed(WordAt(row, x), kinds);
  if (!kind) {
    std::string names;
    for (const MarkKind& known : kinds)
      names += (names.empty() ? "" : ", ") + std::string(known.name);
    FailAt(row, static_cast<int>(x), "unknown mark; the marks are " + names);
  }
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
