#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "envs/maze/flood.h"
#include "envs/pacman/pacman.h"
#include "tests/support/states.h"

namespace gridcade::pacman {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

State StartOn(const Level& level, uint64_t seed = 0) {
  auto state = BlankState<State>(seed, 3, 1);
  Game::Reset({kMaxGhosts}, level, state);
  return state;
}

// The largest maze: every cell is a corridor with four exits.
std::string OpenField() {
  std::string text;
  for (int y = 0; y < kMaxSide; ++y) text.append(kMaxSide, '.').push_back('\n');
  return text;
}

::testing::AssertionResult LooksDesigned(const Level& level) {
  const Maze& maze = level.maze;
  const char* fault = nullptr;
  if (maze.width != 21 || maze.height != 24 || level.start != Cell{10, 18}) fault = "size or start";
  if (!level.has_house || !level.wraps_x || level.wraps_y) fault = "house or tunnel";
  if (level.num_energizers != 4 || level.num_dots < 150) fault = "dots";
  if (!maze.HasExit(level.start, maze::kLeft)) fault = "no way west from the start";
  maze.Corridors().ForEach([&](Cell cell) {
    const Cell image = {static_cast<int8_t>(maze.width - 1 - cell.x), cell.y};
    if (std::has_single_bit(maze.ExitsOf(cell))) fault = "a dead end";
    if (maze.HasExit(cell, maze::kLeft) != maze.HasExit(image, maze::kRight) ||
        maze.HasExit(cell, maze::kUp) != maze.HasExit(image, maze::kUp) ||
        level.dots.Has(cell) != level.dots.Has(image)) {
      fault = "the halves differ";
    }
  });
  if (fault == nullptr) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << fault << "\n" << Game::FormatLevel(level);
}

TEST(BuiltInLevel, LooksDesignedAndIsWrittenAsItIsPrinted) {
  const Level level = Game::ParseLevel(Game::BuiltInLevel());
  EXPECT_TRUE(LooksDesigned(level));
  EXPECT_EQ(Game::FormatLevel(level), Game::BuiltInLevel());
}

TEST(LevelFile, ABareMazeGetsAStartAHouseAndCornerEnergizers) {
  const std::string_view text = Game::BuiltInLevel();
  const Level level = Game::ParseLevel(text.substr(0, text.find("player")));
  EXPECT_EQ(level.start, (Cell{10, 18}));
  EXPECT_EQ(level.fruit, level.start);
  EXPECT_EQ(level.doors.back(), (Cell{10, 8}));
  EXPECT_TRUE(level.has_house);
  EXPECT_EQ(level.num_dots, level.maze.Corridors().Count() - 2);
  EXPECT_EQ(level.num_energizers, 4);
  EXPECT_EQ(level.energizers[3], (Cell{20, 23}));
}

TEST(LevelFile, AnUnmarkedDoorIsAwayFromThePlayer) {
  const Level level = Game::ParseLevel("┌───P───┐\n└───────┘");
  EXPECT_EQ(level.doors.front(), (Cell{4, 1}));
  EXPECT_EQ(Game::ParseLevel("┌P┐\n└─┘").doors.front(), (Cell{1, 1}));
}

TEST(LevelFile, HashWallsWithLettersPlayAsTyped) {
  const Level level = Game::ParseLevel(
      "  #######\n"
      "  #o.P G#\n"
      "  #.###.#\n"
      "  #G..F.#\n"
      "  #######\n");
  EXPECT_EQ(level.start, (Cell{3, 1}));
  EXPECT_EQ(level.fruit, (Cell{4, 3}));
  EXPECT_THAT(level.doors, ElementsAre(Cell{5, 1}, Cell{1, 3}, Cell{5, 1}, Cell{1, 3}));
  EXPECT_FALSE(level.has_house);
  EXPECT_EQ(level.num_energizers, 1);
  EXPECT_EQ(level.num_dots, 8);
  EXPECT_FALSE(level.dots.Has({4, 1}));
}

TEST(LevelFile, SpacesGetDotsOnlyIfThereAreNoOthersAndNeverOutsideTheWalls) {
  const Level level = Game::ParseLevel("  #####\n###P G#\n#     #\n#######");
  EXPECT_EQ(level.num_dots, 6);
  EXPECT_EQ(level.maze.ExitsOf({0, 0}), 0U);
}

TEST(LevelFile, EnergizersAndFruitDontKeepTheDotsOffTheSpaces) {
  EXPECT_EQ(Game::ParseLevel("########\n#o P FG#\n########"),
            Game::ParseLevel("########\n#o.P.FG#\n########"));
}

TEST(LevelFile, ARowThatEndsOpenIsNotAComment) {
  const Level level = Game::ParseLevel("#####\n#..G#\n#PF..\n#####");
  EXPECT_EQ(level.start, (Cell{1, 2}));
  EXPECT_EQ(level.fruit, (Cell{2, 2}));
}

TEST(LevelFile, GhostsComeOutAboveADoorAndItsHouseIsWall) {
  const auto with = [](const std::string& middle) {
    return Game::ParseLevel("##########\n" + middle + "#.######.#\n#...P....#\n##########");
  };
  const Level plain = with("#...G....#\n#.######.#\n#.######.#\n");
  EXPECT_TRUE(plain.has_house);
  for (const char* middle : {
           "#........#\n#.##-###.#\n#.##G###.#\n",
           "#........#\n#.##--##.#\n#.#GGGG#.#\n",
           "#........#\n#.#---##.#\n#.#    #.#\n",
           "#........#\n#.##-###.#\n#.######.#\n",
           "#...G....#\n#.#--###.#\n#.#G GG#.#\n",
       }) {
    EXPECT_EQ(with(middle), plain) << middle;
  }
}

TEST(LevelFile, AnOutlineMayBeIrregularAndItsTunnelsTrimmed) {
  const Level level = Game::ParseLevel(
      " #######\n"
      "##..G..##\n"
      "  #.#.#\n"
      "###.#.###\n"
      "   .P.\n"
      "#########\n");
  EXPECT_TRUE(level.wraps_x);
  EXPECT_FALSE(level.wraps_y);
  EXPECT_EQ(level.maze.Corridors().Count(), 18);
}

TEST(LevelFile, OpenCornersAreCorridorsIfTheyAreTyped) {
  const Level level = Game::ParseLevel("_###_\n.P.G.\n_###_");
  EXPECT_TRUE(level.wraps_y);
  EXPECT_EQ(Game::ParseLevel(" ### \n.P.G.\n ### "), level);
}

TEST(LevelFile, AnUnmarkedStartIsInTheMainPartAndOffTheDoors) {
  const Level level = Game::ParseLevel("#########\n#       #\n# ##### #\n# #   # #\n###   ###");
  EXPECT_EQ(level.maze.Corridors().Count(), 11);
  EXPECT_EQ(Game::ParseLevel("#####\n# G #\n#####").start, (Cell{1, 1}));
}

TEST(LevelFile, EveryKindOfMazePlaysAndIsPrintedFaithfully) {
  for (const std::string& text : std::vector<std::string>{
           "┌┐\n└┘", "───", "╶─╴", "│\n│\n│", "#####\n#P.G#\n#####", "#######\n#o.P G#\n#######",
           "┌──┐\n└──┘\nplayer 1,0\nenergizer 1,0 1,0", "GG.GG\n.###.\no.P.o", OpenField(),
           "┌──┐┌┐\n└──┘└┘\nplayer 0,0\nempty 4,0 5,0 4,1 5,1"}) {
    SCOPED_TRACE(text);
    const Level level = Game::ParseLevel(text);
    EXPECT_EQ(Game::ParseLevel(Game::FormatLevel(level)), level);
    Rng rng(0);
    for (int episode = 0; episode < 5; ++episode) {
      State state = StartOn(level, episode);
      while (!state.status.over() && state.status.steps < 300) {
        Advance<Game>(state, static_cast<Action>(rng.Below(kActions.size())));
        ASSERT_NO_THROW(testing::CheckState<Game>(state));
        ASSERT_TRUE(
            testing::Look<Game>(state).At(kPlayerChannel, state.player.at.x, state.player.at.y));
      }
      EXPECT_TRUE(state.status.score > 0 || state.status.over());
    }
  }
}

TEST(LevelFile, AWrongFileGetsItsLineColumnAndCause) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"P─┐┌┐\n└─┘└┘",
       "line 1, column 4: this dot can't be reached from the player's start at 0,0"},
      {"########\n#P.G#..#\n########", "line 2, column 6: this dot can't be reached"},
      {"#######\n#P.#G #\n#######", "line 2, column 5: this ghost can't be reached"},
      {"P─┐┌┐\n└─┘└┘\nfruit 4,1", "line 3, column 7: this fruit can't be reached"},
      {"P─┐\n└─┘\nghost 1,0 0,0", "line 3, column 11: a ghost can't start on the player's cell"},
      {"GGGGG\nP....", "line 1, column 5: too many ghost marks: the most is 4"},
      {"ooooooooooooooooo\nP................", "line 1, column 17: too many energizer marks"},
      {"####\n#PG#\n####", "line 2, column 2: the maze has no dot"},
      {"###\n#P..G#\n#....#\n######", "line 1, column 4: this row is too short"},
      {"######\n#    #\n#    #\n###", "line 4, column 4: this row is too short"},
      {"######\n#P..G#\n#...\n######", "line 3, column 5: this row is too short"},
      {"######\n#P..G#\n#.##\n#....#\n######", "line 3, column 5: this row is too short"},
      {"#####\n P.G\n#.#####\n#####", "line 3, column 6: this row is too long"},
      {"  ######\n#P..G#\n######", "line 1, column 1: this row is indented, which opens"},
      {"######\n#P.-G#\n######", "line 2, column 4: '-' is a ghost door, which needs"},
      {"#####\n#P..#\n#.-.#\n#...#\n#####", "line 3, column 3: '-' is a ghost door, which needs"},
      {"#####\n#P..#\n##-##\n#G.G#\n#####", "line 4, column 3: '.' is shut in the house"},
      {"#####\n#.P.#\n##-##\n#####", "line 3, column 3: a ghost can't start on the player's"},
      {"###\n###", "line 1, column 1: the maze has no corridor"},
  };
  for (const auto& [text, error] : cases) {
    const auto parse = [source = text] { Game::ParseLevel(source); };
    EXPECT_THAT(parse,
                ::testing::ThrowsMessage<std::invalid_argument>(StartsWith(std::string(error))));
  }
}

TEST(GenerateLevel, TenThousandAreValidAndDiffer) {
  constexpr int kLevels = 10000;
  std::set<std::array<BitRow, kMaxSide>> mazes;
  for (int number = 0; number < kLevels; ++number) {
    const Level level = Game::GenerateLevel(number);
    ASSERT_TRUE(LooksDesigned(level)) << number;
    ASSERT_NO_THROW(testing::CheckState<Game>(StartOn(level))) << Game::FormatLevel(level);
    mazes.insert(level.maze.Corridors().rows);
  }
  EXPECT_GT(mazes.size(), kLevels * 999 / 1000);
}

TEST(GenerateLevel, NoPartHangsByOneRoad) {
  for (int number = 0; number < 100; ++number) {
    const Level level = Game::GenerateLevel(number);
    for (const Direction direction : {maze::kUp, maze::kLeft}) {
      level.maze.exits[direction].ForEach([&](Cell cell) {
        Maze cut = level.maze;
        cut.exits[direction].Remove(cell);
        cut.exits[maze::Reverse(direction)].Remove(cut.Neighbour(cell, direction));
        ASSERT_EQ(maze::Reachable(cut, cell), level.maze.Corridors()) << Game::FormatLevel(level);
      });
    }
  }
}

TEST(GenerateLevel, IsPrintedFaithfully) {
  for (const uint64_t number : {uint64_t{0}, uint64_t{1}, uint64_t{77}, UINT64_MAX}) {
    const Level level = Game::GenerateLevel(number);
    EXPECT_EQ(Game::ParseLevel(Game::FormatLevel(level)), level);
  }
}

}  // namespace
}  // namespace gridcade::pacman
