// Reads and writes a level as text. docs/level-files.md gives the marks.
#include <string>
#include <utility>
#include <vector>

#include "envs/crush_roller/built_in_level.h"
#include "envs/crush_roller/crush_roller.h"
#include "envs/maze/text.h"

namespace gridcade::crush_roller {
namespace {

using maze::MazeText;

constexpr int kBridgeEnds = 4;

enum : int { kPlayerMark, kFishMark, kBridgeMark };
constexpr std::array<maze::MarkKind, 3> kMarks = {{
    {"player", U'P', 1},
    {"fish", U'F', kFish},
    {"bridge", 0, kBridgeEnds},
}};

std::array<Bridge, 2> ReadBridges(const MazeText& text) {
  const std::vector<Cell> ends = text.Marked(kBridgeMark);
  if (ends.size() < kBridgeEnds) {
    const std::string cause =
        "a level needs two bridges: below the maze, give the ends of the east-west one and of the "
        "north-south one, as in \"bridge 3,12 12,12 9,0 9,9\"";
    if (ends.empty()) text.FailAtCell({}, cause);
    text.FailAtMark(kBridgeMark, static_cast<int>(ends.size()) - 1, cause);
  }
  std::array<Bridge, 2> bridges;
  std::array<bool, 2> seen{};
  for (int index = 0; index < kBridgeEnds; index += 2) {
    Cell from = ends[index];
    Cell to = ends[index + 1];
    if ((from.x == to.x) == (from.y == to.y)) {
      text.FailAtMark(kBridgeMark, index + 1,
                      "a bridge's ends must be two cells of one row or of one column");
    }
    const Axis axis = from.y == to.y ? kEastWest : kNorthSouth;
    if (std::exchange(seen[axis], true)) {
      text.FailAtMark(kBridgeMark, index, "one bridge must run east-west and one north-south");
    }
    if (Along(axis, from) > Along(axis, to)) std::swap(from, to);
    bridges[axis] = Bridge::Between(axis, from, to);
  }
  return bridges;
}

std::vector<Cell> ReadStarts(const MazeText& text, const Level& level, int kind) {
  std::vector<Cell> cells = text.Marked(kind);
  for (int index = 0; index < std::ssize(cells); ++index) {
    if (!level.IsPlainRoad(cells[index])) {
      text.FailAtMark(kind, index, "nobody may start between a bridge's ends");
    }
  }
  return cells;
}

// Replaces the default places with those that are marked.
void PlaceMovers(const MazeText& text, Level& level) {
  const std::vector<Cell> players = ReadStarts(text, level, kPlayerMark);
  const std::vector<Cell> homes = ReadStarts(text, level, kFishMark);
  const Cell default_start = level.start;
  if (!players.empty()) level.start = players.front();
  if (!homes.empty()) level.homes = {homes.front(), homes.back()};
  for (int index = 0; index < kFish; ++index) {
    if (level.homes[index] != level.start) continue;
    if (!homes.empty())
      text.FailAtMark(kFishMark, index, "a fish may not start where the player does");
    level.homes[index] = default_start;
  }
}

void Refuse(const MazeText& text, const std::optional<Fault>& fault) {
  if (fault) text.FailAtCell(fault->cell, fault->cause);
}

}  // namespace

std::string_view Game::BuiltInLevel() { return kBuiltInLevel; }

Level Game::ParseLevel(std::string_view text) {
  const MazeText read(text, kDescription.name, kMarks);
  const std::array<Bridge, 2> bridges = ReadBridges(read);
  read.CheckOutline(read.Marked(kBridgeMark).front());
  Refuse(read, FindBridgeFault(read.maze(), bridges));
  Level level = MakeLevel(read.maze(), bridges);
  PlaceMovers(read, level);
  Refuse(read, FindRoadFault(level));
  return level;
}

std::string Game::FormatLevel(const Level& level) {
  std::vector<maze::Mark> marks = {{kPlayerMark, level.start}};
  for (const Cell home : level.homes) marks.push_back({kFishMark, home});
  for (const Axis axis : {kEastWest, kNorthSouth}) {
    marks.push_back({kBridgeMark, Slid(level.bridges[axis].first, axis, -1)});
    marks.push_back({kBridgeMark, Slid(level.bridges[axis].last, axis, 1)});
  }
  return WriteMazeText(level.maze, marks, kDescription.name, kMarks);
}

}  // namespace gridcade::crush_roller
