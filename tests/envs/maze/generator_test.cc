#include "envs/maze/generator.h"

#include <gtest/gtest.h>

#include <bit>
#include <optional>
#include <set>

#include "envs/maze/flood.h"
#include "envs/maze/text.h"

namespace gridcade::maze {
namespace {

Maze Read(std::string_view text) { return MazeText(text, "test", {}).maze(); }
std::string Draw(const Maze& maze) { return WriteMazeText(maze, {}, "test", {}); }

Plan Blank(int width, int height) {
  Plan plan;
  plan.laid.width = static_cast<int8_t>(width);
  plan.laid.height = static_cast<int8_t>(height);
  return plan;
}

// A ring road around a reserved room, a tunnel, and a short corridor that has to be continued.
Plan Furnished() {
  Plan plan = Blank(21, 24);
  plan.mirrored = true;
  for (const int8_t y : {8, 12}) LayCorridor(plan.laid, {6, y}, kRight, 8);
  for (const int8_t x : {6, 14}) LayCorridor(plan.laid, {x, 8}, kDown, 4);
  for (int y = 9; y < 12; ++y) plan.reserved.rows[y] = FirstBits(7) << 7;
  LayCorridor(plan.laid, {19, 10}, kRight, 3);
  LayCorridor(plan.laid, {9, 18}, kRight, 2);
  return plan;
}

::testing::AssertionResult Follows(const Plan& plan, const Maze& maze) {
  const auto fail = [&](const char* fault, Cell cell) {
    return ::testing::AssertionFailure() << fault << " at " << ToString(cell) << "\n" << Draw(maze);
  };
  CheckMaze(maze);
  std::optional<Cells> reached;
  for (int8_t y = 0; y < maze.height; ++y) {
    for (int8_t x = 0; x < maze.width; ++x) {
      const Cell cell = {x, y};
      const Cell image = {static_cast<int8_t>(maze.width - 1 - x), y};
      const unsigned exits = maze.ExitsOf(cell);
      const unsigned laid = plan.laid.ExitsOf(cell);
      if ((laid & ~exits) != 0) return fail("a laid corridor is gone", cell);
      if (plan.reserved.Has(cell) && exits != laid) return fail("a reserved cell is open", cell);
      if (plan.mirrored && (maze.HasExit(cell, kLeft) != maze.HasExit(image, kRight) ||
                            maze.HasExit(cell, kUp) != maze.HasExit(image, kUp))) {
        return fail("the halves differ", cell);
      }
      if (exits == 0) continue;
      if (std::popcount(exits) == 1) return fail("a dead end", cell);
      if (!reached) reached = Reachable(maze, cell);
      if (!reached->Has(cell)) return fail("an island", cell);
    }
  }
  return reached ? ::testing::AssertionSuccess() : fail("no corridor", {});
}

TEST(Flood, SpreadFollowsExitsAroundTheEdges) {
  const Maze maze = Read("┼─┼\n│ │\n┼─┼");
  Flood flood(maze);
  flood.Start(flood.PlaceOf({0, 0}), kAllExits);
  flood.Spread();
  EXPECT_EQ(flood.CellsAlong(kEastWest), (Cells{{0b110, 0b001, 0b001}}));
}

TEST(Flood, ReachesWhatASearchDoesInMazesOfAnySize) {
  Rng rng;
  for (int trial = 0; trial < 2000; ++trial) {
    Maze maze;
    maze.width = static_cast<int8_t>(1 + rng.Below(kMaxSide));
    maze.height = static_cast<int8_t>(1 + rng.Below(kMaxSide));
    const auto any_cell = [&] {
      const auto x = static_cast<int8_t>(rng.Below(maze.width));
      return Cell{x, static_cast<int8_t>(rng.Below(maze.height))};
    };
    for (int road = 0; road < 3 * maze.width * maze.height / 2; ++road) {
      const Cell from = any_cell();
      maze.Join(from, kDirections[rng.Below(4)]);
    }
    const Cell start = any_cell();
    Cells found;
    for (std::vector<Cell> open = {start}; !open.empty();) {
      const Cell cell = open.back();
      open.pop_back();
      if (found.Has(cell)) continue;
      found.Add(cell);
      for (const Direction way : kDirections) {
        if (maze.HasExit(cell, way)) open.push_back(maze.Neighbour(cell, way));
      }
    }
    ASSERT_EQ(Reachable(maze, start), found) << trial;
  }
}

TEST(Flood, CorridorsSideBySideDoNotJoin) {
  EXPECT_EQ(Reachable(Read("┌┐┌┐\n└┘└┘"), {0, 0}), (Cells{{0b11, 0b11}}));
}

TEST(Generate, EverySizeIsConnectedAndHasNoDeadEnd) {
  Rng rng(0);
  for (int width = 2; width <= kMaxSide; ++width) {
    for (int height = 2; height <= kMaxSide; ++height) {
      Plan plan = Blank(width, height);
      plan.mirrored = rng.Chance(1, 2);
      plan.road_spacing = rng.Between(1, 4);
      plan.max_wall_blocks = rng.Between(1, 8);
      ASSERT_TRUE(Follows(plan, Generate(plan, rng)));
    }
  }
}

TEST(Generate, KeepsWhatIsLaidAndVaries) {
  constexpr int kMazes = 1000;
  const Plan plan = Furnished();
  std::set<std::array<BitRow, kMaxSide>> seen;
  for (int seed = 0; seed < kMazes; ++seed) {
    Rng rng(seed);
    const Maze maze = Generate(plan, rng);
    ASSERT_TRUE(Follows(plan, maze));
    seen.insert(maze.exits[kRight].rows);
  }
  EXPECT_GT(seen.size(), kMazes * 99 / 100);
}

}  // namespace
}  // namespace gridcade::maze
