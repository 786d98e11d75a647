// Generates one half, turns it for the other, and joins them by a few crossings.
#include <array>
#include <vector>

#include "envs/capture/capture.h"
#include "envs/maze/generator.h"
#include "envs/maze/text.h"

namespace gridcade::capture {
namespace {

// A half's last column has only the crossings.
constexpr int8_t kBorderRoad = kHalfWidth - 2;
constexpr int kCrossingPairs = 2;
constexpr int kMaxWallBlocks = 4;
constexpr int kFirstEnergizerColumn = kHalfWidth + 5;
constexpr int kFirstDotColumn = kHalfWidth + 2;

// Takes one of the cells at random.
Cell TakeAny(Cells& cells, Rng& rng) {
  int skip = rng.Below(cells.Count());
  int8_t y = 0;
  for (; skip >= std::popcount(cells.rows[y]); ++y) skip -= std::popcount(cells.rows[y]);
  BitRow row = cells.rows[y];
  for (; skip > 0; --skip) row &= row - 1;
  const Cell taken = {static_cast<int8_t>(std::countr_zero(row)), y};
  cells.Remove(taken);
  return taken;
}

// Crossings are laid in the upper rows, since turning the maze gives each its pair. The corners are
// always corridors, so there is at least one.
void LayCrossings(Maze& maze, Rng& rng) {
  const Cells corridors = maze.Corridors();
  Cells ends;
  for (int8_t y = 0; y < kHeight / 2; ++y) {
    const Cell opposite = {kBorderRoad, static_cast<int8_t>(kHeight - 1 - y)};
    if (corridors.Has({kBorderRoad, y}) && corridors.Has(opposite)) ends.Add({kBorderRoad, y});
  }
  for (int pair = 0; pair < kCrossingPairs && ends != Cells{}; ++pair) {
    const Cell end = TakeAny(ends, rng);
    maze::LayCorridor(maze, end, maze::kRight, kWidth - 1 - 2 * kBorderRoad);
    ends.rows[end.y + 1] = ends.rows[std::max(end.y - 1, 0)] = 0;  // Leaves room for a wall.
  }
}

Cells FromColumn(Cells cells, int first) {
  for (BitRow& row : cells.rows) row &= ~FirstBits(first);
  return cells;
}

}  // namespace

Level Game::GenerateLevel(uint64_t number) {
  Rng rng(number);
  Maze left = maze::Generate(
      {.laid = {.width = kBorderRoad + 1, .height = kHeight}, .max_wall_blocks = kMaxWallBlocks},
      rng);
  left.width = kWidth;
  LayCrossings(left, rng);

  Level level = {left};
  for (const maze::Direction direction : maze::kDirections) {
    const Cells turned = Turned(left.exits[Reverse(direction)]);
    for (int y = 0; y < kHeight; ++y) level.maze.exits[direction].rows[y] |= turned.rows[y];
  }
  Cells free = level.maze.Corridors();
  for (const Cell start : kStarts) free.Remove(Turned(start));
  Cells deep = FromColumn(free, kFirstEnergizerColumn);
  level.energizer = TakeAny(deep, rng);
  free.Remove(level.energizer);
  free = FromColumn(free, kFirstDotColumn);
  for (int dot = 0; dot < kDots; ++dot) level.dots.Add(TakeAny(free, rng));
  return level;
}

std::string Game::FormatLevel(const Level& level) {
  if (level.maze.width != kWidth) return "// Each episode generates its own maze.\n";
  enum : uint8_t { kEnergizerMark, kDotMark };
  constexpr std::array<maze::MarkKind, 2> kMarks = {{{"energizer"}, {"dots"}}};
  std::vector<maze::Mark> marks = {{kEnergizerMark, Turned(level.energizer)},
                                   {kEnergizerMark, level.energizer}};
  for (const Cells& dots : {Turned(level.dots), level.dots}) {
    dots.ForEach([&](Cell cell) { marks.push_back({kDotMark, cell}); });
  }
  return maze::WriteMazeText(level.maze, marks, kDescription.name, kMarks);
}

}  // namespace gridcade::capture
