#include "envs/maze/text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <stdexcept>
#include <string>

namespace gridcade::maze {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

enum : uint8_t { kStart, kCoin, kSign };
constexpr std::array<MarkKind, 3> kKinds = {{{"start", U'P', 1}, {"coin", U'o'}, {"sign"}}};

MazeText Read(std::string_view text) { return {text, "test", kKinds}; }
Maze MazeOf(std::string_view text) { return Read(text).maze(); }

std::string ErrorOf(std::string_view text) {
  try {
    Read(text);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "no error";
}

std::string Repeat(std::string_view text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) repeated += text;
  return repeated;
}

std::string Box(int width, int height) {
  const std::string across = Repeat("─", width - 2);
  const std::string sides = Repeat("│", 1) + Repeat(" ", width - 2) + "│\n";
  return Repeat("┌", 1) + across + "┐\n" + Repeat(sides, height - 2) + "└" + across + "┘\n";
}

constexpr std::string_view kWindow = "┌─┬─┐\n│ │ │\n├─┼─┤\n└─┴─┘\n";

TEST(MazeText, StrokesAreExits) {
  const Maze maze = MazeOf(kWindow);
  EXPECT_EQ(maze.width, 5);
  EXPECT_EQ(maze.height, 4);
  EXPECT_EQ(maze.ExitsOf({0, 0}), 1U << kDown | 1U << kRight);
  EXPECT_EQ(maze.ExitsOf({1, 0}), 1U << kLeft | 1U << kRight);
  EXPECT_EQ(maze.ExitsOf({1, 1}), 0U);
  EXPECT_EQ(maze.ExitsOf({2, 2}), 0b1111U);
  EXPECT_EQ(maze.ExitsOf({4, 2}), 1U << kUp | 1U << kLeft | 1U << kDown);
  EXPECT_FALSE(maze.HasExit({1, 2}, kDown)) << "corridors side by side don't join";
  EXPECT_NO_THROW(CheckMaze(maze));
}

TEST(MazeText, EveryWayOfSavingGivesTheSameMaze) {
  for (const std::string_view text : {
           "\xEF\xBB\xBF┌─┬─┐\r\n│ │ │\r\n├─┼─┤\r\n└─┴─┘\r\n",
           "\n\n┌─┬─┐  \n│ │ │ \n├─┼─┤\n└─┴─┘\n \n\n",
           "   ┌─┬─┐\n   │　│　│\n   ├─┼─┤\n   └─┴─┘",
           "# my maze\n┌─┬─┐\n// 2 panes\n│ │ │\n├─┼─┤\n└─┴─┘\n; the end",
           "┏━┳━┓\n┃ ┃ ┃\n┣━╋━┫\n┗━┻━┛",
           "╭─┬─╮\n│ │ │\n├─┼─┤\n╰─┴─╯",
           "╔═╦═╗\n║ ║ ║\n╠═╬═╣\n╚═╩═╝",
           "╒═╤═╕\n│ │ │\n╞═╪═╡\n╘═╧═╛",
           "╓─╥─╖\n║ ║ ║\n╟─╫─╢\n╙─╨─╜",
       }) {
    EXPECT_EQ(MazeOf(text), MazeOf(kWindow)) << text;
  }
}

TEST(MazeText, AnExitOffTheEdgeComesBackOnTheFarSide) {
  const Maze maze = MazeOf(" ┌┐\n─┴┴─");
  EXPECT_TRUE(maze.WrapsX());
  EXPECT_FALSE(maze.WrapsY());
  EXPECT_EQ(maze.Neighbour({0, 1}, kLeft), (Cell{3, 1}));
  EXPECT_TRUE(MazeOf("#.#\n#.#\n#.#").WrapsY());
  EXPECT_FALSE(MazeOf("o─o\n└─┘").WrapsX()) << "letters on opposite edges are not a tunnel";
}

TEST(MazeText, LettersJoinTheStrokesThatPointAtThem) {
  const MazeText text = Read("o─┬.┐\n│ │ │\n├─P─┤\n└─┴─o");
  EXPECT_EQ(text.maze(), MazeOf(kWindow));
  EXPECT_THAT(text.Marked(kStart), ElementsAre(Cell{2, 2}));
  EXPECT_THAT(text.Marked(kCoin), ElementsAre(Cell{0, 0}, Cell{4, 3}));
}

TEST(MazeText, LinesMarkCellsInTheOrderWritten) {
  const MazeText text = Read("sign 4,0\n\n  ┌─┐┌┐\n  └─┘└┘\n\nsign 1, 1  0,0\nstart 2,0");
  EXPECT_THAT(text.Marked(kSign), ElementsAre(Cell{4, 0}, Cell{1, 1}, Cell{0, 0}));
  EXPECT_THAT(text.Marked(kStart), ElementsAre(Cell{2, 0}));
}

TEST(MazeText, CellsBetweenHashWallsJoinTheirNeighbours) {
  const MazeText text = Read("#####\n#P. #\n#.#o#\n#...#\n#####");
  EXPECT_EQ(text.maze(), MazeOf("·····\n·┌─┐·\n·│ │·\n·└─┘·\n·····"));
  EXPECT_EQ(text.spaces().Count(), 1);
  EXPECT_TRUE(text.spaces().Has({3, 1}));
}

TEST(MazeText, EveryNotationWithWallsGivesTheSameMaze) {
  const Maze maze = MazeOf("#####\n#P..#\n .#. \n#...#\n#####");
  EXPECT_TRUE(maze.WrapsX());
  for (const std::string_view text : {
           "#####\n#P..#\n .#.\n#...#\n#####",
           "#####\n#P..#\n_.#._\n#...#\n#####",
           "%%%%%\n%P..%\n .%.\n%...%\n%%%%%",
           "XXXXX\nXP..X\n .X.\nX...X\nXXXXX",
           "█████\n█P..█\n .█.\n█...█\n█████",
           "# # # # #\n# P . . #\n  . # .\n# . . . #\n# # # # #",
           " X X X X X\n X P . . X\n   . X .\n X . . . X\n X X X X X",
           "Room 2\n\n#####\n#P..#\n .#.\n#...#\n#####",
       }) {
    const MazeText read = Read(text);
    EXPECT_EQ(read.maze(), maze) << text;
    EXPECT_THAT(read.Marked(kStart), ElementsAre(Cell{1, 1})) << text;
  }
}

TEST(MazeText, SpacesInARowOfWallsAreOpeningsWhereOtherRowsHaveNone) {
  EXPECT_EQ(MazeOf("# # # #\n#.....#\n#.....#\n# # # #"),
            MazeOf("#.#.#.#\n#.....#\n#.....#\n#.#.#.#"));
}

TEST(MazeText, ALineOfMarksMayEndInAComment) {
  const MazeText text = Read("coin 0,0 # not 1,0\n┌┐\n└┘\ncoin 1,1// nor 0,1");
  EXPECT_THAT(text.Marked(kCoin), ElementsAre(Cell{0, 0}, Cell{1, 1}));
}

TEST(MazeText, TheLargestMazeIs32By32) {
  const Maze maze = MazeOf(Box(32, 32));
  EXPECT_EQ(maze.Corridors().Count(), 4 * 31);
  EXPECT_NO_THROW(CheckMaze(maze));
  EXPECT_THAT(ErrorOf(Box(33, 5)), StartsWith("line 1, column 33: the maze is too large"));
  EXPECT_THAT(ErrorOf(Box(5, 33)), StartsWith("line 33, column 1: the maze is too large"));
  EXPECT_THAT(ErrorOf(Box(300, 3)), HasSubstr("32 columns"));
}

TEST(MazeText, AWrongFileGetsItsLineColumnAndCause) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"// a\n ┌─┬┐\n └──┘", "line 2, column 4: '┬' has an exit south into a wall"},
      {"┬─┐\n└─┘", "line 1, column 1: '┬' has an exit west into a wall"},
      {"┌z┐\n└─┘", "line 1, column 2: unknown character 'z'"},
      {"┌─┐#\n└─┘", "line 1, column 4: '#' walls and box-drawing strokes can't be mixed"},
      {"######\n#..#o#\n######", "line 2, column 5: 'o' can't be reached"},
      {"####\n#.1#\n####", "line 2, column 3: unknown character '1'"},
      {"2222\n2002\n2222", "line 1, column 1: unknown character '2'; a maze has"},
      {"####\n#..#\n####\n\nthe end", "line 5, column 1: unknown character 't'"},
      {"X###\n#..#\n####", "line 1, column 1: 'X' can't be mixed with '#' walls"},
      {"┌──┐\n│.│.\n└──┘",
       "line 2, column 3: '│' has an exit north into a wall (strokes are corridors"},
      {"# # # #\n# .. #\n# # # #", "line 2, column 4: spaces part the cells"},
      {"# # # # #\n# . # o #\n# . # # #\n# # # # #", "line 2, column 7: 'o' can't be reached"},
      {"#####\n #...#\n #####", "line 1, column 1: this row is indented less"},
      {"#####\n#...#\n#.##\n#####", "line 3, column 5: this row is too short"},
      {"#####\n#...#\n#..###\n#####", "line 3, column 6: this row is too long"},
      {"P─P\n└─┘", "line 1, column 3: too many start marks"},
      {"┌┐\n└┘\nstrat 0,0", "line 3, column 1: unknown mark; the marks are start, coin, sign"},
      {"┌┐\n└┘\nstart", "line 3, column 6: expected a cell"},
      {"┌┐\n└┘\nstart 0 0", "line 3, column 8: expected a comma"},
      {"┌┐\n└┘\nstart 0,", "line 3, column 9: expected a cell"},
      {"┌┐\n└┘\nstart -1,0", "line 3, column 7: expected a cell"},
      {"┌┐\n└┘\ncoin 0,0 99999999999,1", "line 3, column 10: coin is outside the maze"},
      {"┌─┐\n│ │\n└─┘\ncoin 1,1", "line 4, column 6: coin 1,1 is not on a corridor"},
      {"start 0,0", "line 1, column 1: there are marks but no maze"},
  };
  for (const auto& [text, error] : cases)
    EXPECT_THAT(ErrorOf(text), StartsWith(std::string(error)));
}

TEST(WriteMazeText, IsReadBackWithItsMarginsAndItsMarks) {
  for (const std::string& text :
       {Box(32, 32), std::string("######\n######\n#...##\n######"), std::string("┼─┼\n│ │\n┼─┼")}) {
    const Maze maze = MazeOf(text);
    std::vector<Mark> marks;
    std::vector<Cell> cells;
    maze.Corridors().ForEach([&](Cell cell) {
      marks.push_back({kSign, cell});
      cells.push_back(cell);
    });
    const MazeText again = Read(WriteMazeText(maze, marks, "test", kKinds));
    EXPECT_EQ(again.maze(), maze) << text;
    EXPECT_EQ(again.Marked(kSign), cells);
  }
}

TEST(CheckMaze, RefusesExitsThatAreOneWayOrOutside) {
  Maze one_way = MazeOf(kWindow);
  one_way.exits[kDown].Add({1, 0});
  EXPECT_THROW(CheckMaze(one_way), std::invalid_argument);
  Maze outside = MazeOf(kWindow);
  outside.exits[kUp].Add({9, 9});
  EXPECT_THROW(CheckMaze(outside), std::invalid_argument);
}

}  // namespace
}  // namespace gridcade::maze
