#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <set>
#include <string>

#include "envs/crush_roller/crush_roller.h"
#include "envs/crush_roller/pursuit.h"
#include "envs/maze/generator.h"
#include "tests/support/states.h"

namespace gridcade::crush_roller {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::string kSmallMaze =
    "┌─┬──┬─┐\n"
    "├─┼─┬┼─┤\n"
    "│ │ ││ │\n"
    "└─┴─┴┴─┘\n";
const std::string kSmallLevel = kSmallMaze + "bridge 0,1 4,1 5,0 5,3\n";

// A level of any size from 12 x 12 up, with a tunnel on each axis.
Level SizedLevel(int8_t width, int8_t height, Rng& rng) {
  const std::array bridges = {Bridge::Between(kNorthSouth, {9, 3}, {9, 9}),
                              Bridge::Between(kEastWest, {0, 3}, {6, 3})};
  maze::Plan plan;
  plan.laid.width = width;
  plan.laid.height = height;
  LayCorridor(plan.laid, {9, 3}, maze::kDown, 6);
  LayCorridor(plan.laid, {0, 3}, maze::kRight, 6);
  LayCorridor(plan.laid, {8, 6}, maze::kRight, 2);
  LayCorridor(plan.laid, {3, 2}, maze::kDown, 2);
  plan.laid.Join({0, 9}, maze::kLeft);
  plan.laid.Join({6, 0}, maze::kUp);
  plan.reserved = MakeLevel(plan.laid, bridges).decks;
  while (true) {
    const Level level = MakeLevel(Generate(plan, rng), bridges);
    if (!FindRoadFault(level)) return level;
  }
}

std::vector<Level> LevelsOfManySizes(Rng& rng) {
  return {Game::ParseLevel(Game::BuiltInLevel()),
          Game::ParseLevel(kSmallLevel),
          Game::GenerateLevel(0),
          SizedLevel(12, 16, rng),
          SizedLevel(16, 13, rng),
          SizedLevel(17, 31, rng),
          SizedLevel(kMaxSide, kMaxSide, rng)};
}

TEST(LevelFile, IsReadBackAsWritten) {
  Rng rng(0);
  for (const Level& level : LevelsOfManySizes(rng)) {
    EXPECT_EQ(Game::ParseLevel(Game::FormatLevel(level)), level);
  }
  EXPECT_EQ(Game::FormatLevel(Game::ParseLevel(Game::BuiltInLevel())), Game::BuiltInLevel());
}

TEST(LevelFile, HasDefaultsForThePlayerAndTheFish) {
  const Level bare = Game::ParseLevel(kSmallLevel);
  EXPECT_EQ(bare.start, (Cell{4, 3}));
  EXPECT_NE(bare.homes[0], bare.homes[1]);
  const Level one_home = Game::ParseLevel(kSmallLevel + "fish 7,0");
  EXPECT_EQ(one_home.homes, (std::array<Cell, kFish>{{{7, 0}, {7, 0}}}));
  CheckLevel(Game::ParseLevel(kSmallLevel + "player " + std::to_string(bare.homes[0].x) + "," +
                              std::to_string(bare.homes[0].y)));
}

TEST(LevelFile, AWayOutThroughAShortRowIsRefused) {
  const std::string body =
      "%.......%\n%.%.%.%.%\n%.%.%.%.%\n%.......%\n%.%.%.%.%\n%.......%\n%%%%%%%%%\n"
      "bridge 1,4 4,4 5,1 5,6\n";
  EXPECT_THAT(
      [&] { Game::ParseLevel("%%%%%%\n" + body); },
      ThrowsMessage<std::invalid_argument>(HasSubstr("line 1, column 7: this row is too short")));
}

TEST(LevelFile, ErrorsGiveTheLineTheColumnAndTheCause) {
  const auto expect = [](const std::string& text, const char* place, const char* cause) {
    EXPECT_THAT([&] { Game::ParseLevel(text); },
                ThrowsMessage<std::invalid_argument>(AllOf(HasSubstr(place), HasSubstr(cause))));
  };
  expect(kSmallMaze, "line 1, column 1", "two bridges");
  expect(kSmallMaze + "bridge 0,1 4,1", "line 5, column 12", "two bridges");
  expect(kSmallMaze + "bridge 0,1 4,2 5,0 5,3", "line 5, column 12", "one row or of one column");
  expect(kSmallMaze + "bridge 0,1 4,1 4,1 7,1", "line 5, column 16", "one north-south");
  expect(kSmallMaze + "bridge 0,1 2,1 5,0 5,3", "line 2, column 2", "two cells between");
  expect(kSmallMaze + "bridge 0,1 7,1 5,0 5,3", "line 2, column 5", "only be straight");
  expect(kSmallMaze + "bridge 2,0 5,0 5,0 5,3", "line 1, column 4", "over no road");
  expect(kSmallMaze + "bridge 0,1 4,1 2,0 2,3", "line 2, column 3", "share no cell");
  expect(kSmallLevel + "player 1,1", "line 6, column 8", "between a bridge's ends");
  expect(kSmallLevel + "player 0,0\nfish 7,0 0,0", "line 7, column 10", "where the player does");
  expect("┌─┬──┬─┐\n├─┼─┬┼─┼.\n│ │ ││ │\n└─┴─┴┴─┘\nbridge 0,1 4,1 5,0 5,3", "line 2, column 9",
         "dead end");
  // The ring on the left is joined to the rest only by passing under the bridge.
  expect("  ┌──┬─┐\n ┌┼┐ │ │\n └┼┘┌┼─┤\n  └─┴┴─┘\nbridge 1,0 1,3 3,2 6,2", "line 2, column 2",
         "can't be reached");
}

TEST(GeneratedLevels, AreValidVariedAndOfOneSize) {
  constexpr int kLevels = 10'000;
  std::set<std::array<BitRow, kMaxSide>> mazes;
  std::set<std::array<int, 4>> bridge_places;
  for (int number = 0; number < kLevels; ++number) {
    const Level level = Game::GenerateLevel(number);
    ASSERT_NO_THROW(CheckLevel(level)) << number;
    ASSERT_TRUE(level.maze.width == kStandardSide && level.maze.height == kStandardSide);
    ASSERT_TRUE(level.wraps_x && level.wraps_y);
    ASSERT_GE(level.AllRoads().Count(), 90) << number;
    for (const Cell home : level.homes)
      ASSERT_GE(Separation(level, home, level.start), 4) << number;
    mazes.insert(level.maze.Corridors().rows);
    const auto [north_south, east_west] = level.bridges;
    bridge_places.insert(
        {north_south.first.x, north_south.first.y, east_west.first.x, east_west.first.y});
  }
  EXPECT_GT(mazes.size(), kLevels * 99 / 100);
  EXPECT_GT(bridge_places.size(), 500U);
}

Mover RandomPlace(const Level& level, Rng& rng) {
  while (true) {
    const auto x = static_cast<int8_t>(rng.Below(level.maze.width));
    const auto y = static_cast<int8_t>(rng.Below(level.maze.height));
    const Mover mover = Mover::Placed({x, y}, static_cast<Direction>(rng.Below(4)));
    if (level.ExitsFor(mover) & ExitMask(Reverse(mover.heading))) return mover;
  }
}

constexpr int kNoPath = INT32_MAX;

// The length of the shortest path that starts with one exit, by plain breadth-first search.
int PathLength(const Level& level, const Mover& from, Direction first, const PathEnd& to) {
  const auto moved = [&](const Mover& mover, Direction direction) {
    return Mover::Placed(level.maze.Neighbour(mover.at, direction), direction);
  };
  Roads seen;
  std::deque<std::pair<Mover, int>> queue = {{moved(from, first), 1}};
  for (; !queue.empty(); queue.pop_front()) {
    const auto [mover, length] = queue.front();
    if (level.Touch(mover, to.mover)) {
      if (length == 1 || (to.exits & ExitMask(Reverse(mover.heading)))) return length;
      continue;
    }
    const Spot spot = level.SpotOf(mover);
    if (spot.IsIn(seen) || level.Touch(mover, from)) continue;
    spot.RowIn(seen) |= spot.bit();
    for (unsigned exits = level.ExitsFor(mover); exits != 0; exits &= exits - 1) {
      queue.emplace_back(moved(mover, FirstExit(exits)), length + 1);
    }
  }
  return kNoPath;
}

TEST(Pursuit, AgreesWithAPlainSearchAtEverySize) {
  Rng rng(1);
  for (const Level& level : LevelsOfManySizes(rng)) {
    for (int trial = 0; trial < 1000; ++trial) {
      const Mover fish = RandomPlace(level, rng);
      const Mover player = RandomPlace(level, rng);
      if (level.Touch(fish, player)) continue;
      const PathEnd to = {player, ~(1U << rng.Below(5))};
      unsigned expected = 0;
      int least = kNoPath;
      for (unsigned exits = level.ExitsAhead(fish); exits != 0; exits &= exits - 1) {
        const int length = PathLength(level, fish, FirstExit(exits), to);
        if (length < least) expected = 0;
        if (length <= least && length != kNoPath) expected |= ExitMask(FirstExit(exits));
        least = std::min(least, length);
      }
      ASSERT_EQ(ShortestExits(level, {fish, level.ExitsAhead(fish)}, to), expected)
          << Game::FormatLevel(level);
    }
  }
}

TEST(Play, KeepsTheStateValidAtEverySize) {
  Rng rng(2);
  for (const Level& level : LevelsOfManySizes(rng)) {
    for (const int stage : {1, kMaxStartStage}) {
      auto state = BlankState<State>(rng.Next(), kMaxLives, stage);
      Game::Reset({}, level, state);
      while (!state.status.over()) {
        Advance<Game>(state, static_cast<Action>(rng.Below(maze::kActions.size())));
        ASSERT_NO_THROW(testing::CheckState<Game>(state));
      }
    }
  }
}

}  // namespace
}  // namespace gridcade::crush_roller
