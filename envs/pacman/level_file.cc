// Reads and writes a level as text, and fills in what a file leaves out. docs/level-files.md gives
// the notation.
#include <algorithm>
#include <array>
#include <climits>
#include <string>
#include <tuple>
#include <vector>

#include "envs/maze/flood.h"
#include "envs/maze/text.h"
#include "envs/pacman/built_in_level.h"
#include "envs/pacman/pacman.h"

namespace gridcade::pacman {
namespace {

using maze::MazeText;

enum MarkIndex : uint8_t { kPlayerMark, kGhostMark, kFruitMark, kEnergizerMark, kEmptyMark };
constexpr std::array<maze::MarkKind, 5> kMarks = {{
    {"player", U'P', 1},
    {"ghost", U'G', kMaxGhosts, U'-'},
    {"fruit", U'F', 1},
    {"energizer", U'o', kMaxEnergizers},
    {"empty"},
}};

// An unmarked door is more steps than this from the player's start, if the maze has room.
constexpr int kHeadStartSteps = 6;

// The first in reading order of those nearest (x, y) in a straight line. `cells` is not empty.
Cell Nearest(const Cells& cells, int x, int y) {
  Cell nearest;
  int least = INT_MAX;
  cells.ForEach([&](Cell cell) {
    const int distance = (cell.x - x) * (cell.x - x) + (cell.y - y) * (cell.y - y);
    if (distance < least) nearest = cell;
    least = std::min(least, distance);
  });
  return nearest;
}

// The corridors from which some straight line reaches the picture's edge without meeting a wall.
Cells Exposed(const Maze& maze) {
  const Cells corridors = maze.Corridors();
  const auto sees_edge = [&](Cell cell, Direction way) {
    for (int x = cell.x, y = cell.y; Contains({maze.width, maze.height}, x, y);
         x += maze::StepX(way), y += maze::StepY(way)) {
      if (!corridors.Has({static_cast<int8_t>(x), static_cast<int8_t>(y)})) return false;
    }
    return true;
  };
  Cells exposed;
  corridors.ForEach([&](Cell cell) {
    for (const Direction way : maze::kDirections) {
      if (sees_edge(cell, way)) exposed.Add(cell);
    }
  });
  return exposed;
}

// Spaces outside '#' walls are corridors too, so the maze proper is the connected part with the
// most drawn cells, or failing that the most cells between walls, or the most cells.
Cells MainPart(const MazeText& text) {
  const Cells exposed = Exposed(text.maze());
  const auto weight = [&](const Cells& part) {
    return std::tuple(part.Without(text.spaces()).Count(), part.Without(exposed).Count(),
                      part.Count());
  };
  Cells main_part;
  Cells seen;
  text.maze().Corridors().ForEach([&](Cell cell) {
    if (seen.Has(cell)) return;
    const Cells part = maze::Reachable(text.maze(), cell);
    part.ForEach([&](Cell member) { seen.Add(member); });
    if (weight(part) > weight(main_part)) main_part = part;
  });
  return main_part;
}

Cell ReadStart(const MazeText& text) {
  if (!text.Marked(kPlayerMark).empty()) return text.Marked(kPlayerMark).front();
  Cells free = MainPart(text);
  for (const Cell door : text.Marked(kGhostMark)) free.Remove(door);
  if (free == Cells{}) text.FailAtCell({}, "the maze has no corridor for the player to start on");
  return Nearest(free, text.maze().width / 2, text.maze().height * 3 / 4);
}

// Leaves out the corridors that the player can't reach, which must hold nothing.
Maze ReadMaze(const MazeText& text, Cell start) {
  text.CheckOutline(start);
  Maze maze = text.maze();
  const Cells cut_off = maze.Corridors().Without(maze::Reachable(maze, start));
  const std::string cause = " can't be reached from the player's start at " + maze::ToString(start);
  for (const MarkIndex kind : {kGhostMark, kFruitMark, kEnergizerMark}) {
    const std::vector<Cell> cells = text.Marked(kind);
    for (int index = 0; index < std::ssize(cells); ++index) {
      if (!cut_off.Has(cells[index])) continue;
      text.FailAtMark(kind, index, "this " + std::string(kMarks[kind].name) + cause);
    }
  }
  Cells lost_dots = cut_off.Without(text.spaces());
  for (const Cell cell : text.Marked(kEmptyMark)) lost_dots.Remove(cell);
  const char* hint = text.walled() ? "" : maze::kStrokesHint;
  lost_dots.ForEach([&](Cell cell) { text.FailAtCell(cell, "this dot" + cause + hint); });
  for (Cells& exits : maze.exits) exits = exits.Without(cut_off);
  return maze;
}

Cell DefaultDoor(const Maze& maze, Cell start) {
  const Cells corridors = maze.Corridors();
  maze::Flood flood(maze);
  flood.Start(flood.PlaceOf(start), maze::kAllExits);
  Cells near;
  for (int step = 0; step <= kHeadStartSteps; ++step, flood.Grow()) {
    const Cells reached = flood.CellsAlong(maze::kNorthSouth);
    if (step > 0 && reached == corridors) break;
    near = reached;
  }
  return Nearest(corridors.Without(near), maze.width / 2, maze.height / 3);
}

// The ghosts take the marks in turn.
void ReadDoors(const MazeText& text, Level& level) {
  std::vector<Cell> doors = text.Marked(kGhostMark);
  if (const auto shared = std::ranges::find(doors, level.start); shared != doors.end()) {
    text.FailAtMark(kGhostMark, static_cast<int>(shared - doors.begin()),
                    "a ghost can't start on the player's cell");
  }
  if (doors.empty()) doors = {DefaultDoor(level.maze, level.start)};
  for (size_t role = 0; role < kMaxGhosts; ++role) level.doors[role] = doors[role % doors.size()];
}

// Spaces between walls have no dot, unless no '.' puts one anywhere else.
void ReadDots(const MazeText& text, Level& level) {
  Cells dots = level.maze.Corridors();
  dots.Remove(level.start);
  for (const Cell door : level.doors) dots.Remove(door);
  for (const Cell cell : text.Marked(kEmptyMark)) dots.Remove(cell);
  level.dots = dots.Without(text.dots()) == dots ? dots : dots.Without(text.spaces());
}

void AddEnergizer(Level& level, Cell cell) {
  const auto* const first = level.energizers.data();
  if (std::count(first, first + level.num_energizers, cell) > 0) return;
  level.energizers[level.num_energizers++] = cell;
  level.dots.Add(cell);
}

bool IsBare(const MazeText& text) {
  for (int kind = 0; kind < std::ssize(kMarks); ++kind) {
    if (!text.Marked(kind).empty()) return false;
  }
  return true;
}

void AddCornerEnergizers(Level& level) {
  for (const int y : {0, level.maze.height - 1}) {
    for (const int x : {0, level.maze.width - 1}) AddEnergizer(level, Nearest(level.dots, x, y));
  }
}

}  // namespace

std::string_view Game::BuiltInLevel() { return kBuiltInLevel; }

Level Game::ParseLevel(std::string_view text) {
  const MazeText file(text, kDescription.name, kMarks);
  Level level;
  level.start = ReadStart(file);
  level.maze = ReadMaze(file, level.start);
  level.fruit = file.Marked(kFruitMark).empty() ? level.start : file.Marked(kFruitMark).front();
  ReadDoors(file, level);
  ReadDots(file, level);
  for (const Cell cell : file.Marked(kEnergizerMark)) AddEnergizer(level, cell);
  if (level.dots == Cells{}) {
    file.FailAtCell(level.start,
                    "the maze has no dot: the player and the ghosts start on cells "
                    "without one, and it has no other");
  }
  if (IsBare(file)) AddCornerEnergizers(level);
  Survey(level);
  return level;
}

std::string Game::FormatLevel(const Level& level) {
  std::vector<maze::Mark> marks = {{kPlayerMark, level.start}, {kFruitMark, level.fruit}};
  Cells empty = level.maze.Corridors().Without(level.dots);
  empty.Remove(level.start);
  const bool one_door = std::ranges::count(level.doors, level.doors.front()) == kMaxGhosts;
  for (int role = 0; role < (one_door ? 1 : kMaxGhosts); ++role) {
    marks.push_back({kGhostMark, level.doors[role]});
    empty.Remove(level.doors[role]);
  }
  for (int index = 0; index < level.num_energizers; ++index) {
    marks.push_back({kEnergizerMark, level.energizers[index]});
  }
  empty.ForEach([&](Cell cell) { marks.push_back({kEmptyMark, cell}); });
  return maze::WriteMazeText(level.maze, marks, kDescription.name, kMarks);
}

}  // namespace gridcade::pacman
