#include <gmock/gmock.h>

#include <stdexcept>
#include <utility>

#include "envs/breakout/breakout.h"

namespace gridcade::breakout {
namespace {

using ::testing::StartsWith;
using ::testing::ThrowsMessage;

TEST(LevelFile, EveryNotationGivesTheSameWall) {
  const Level level = Game::ParseLevel("###.#\n.#.##");
  EXPECT_EQ(level.bricks[0], BitRow{0b10111} << kFirstColumn);
  EXPECT_EQ(level.bricks[1], BitRow{0b11010} << kFirstColumn);
  for (const char* text : {
           "### #\n # ##",
           "#Xx.=\n.█.xX",
           "XXX-X\n-X-XX",
           "XXXOX\nOXOXX",
           "# # # . #\n. # . # #",
           "X X X O X\nO X O X X",
           "Two rows\n###.#\n.#.##",
           "# My wall\n# =======\n\n###.#\n# second row\n.#.##",
       }) {
    EXPECT_EQ(Game::ParseLevel(text), level) << text;
  }
}

TEST(LevelFile, SpacesAreGapsUnlessTheGapsAreDrawn) {
  EXPECT_EQ(Game::ParseLevel(".\n# # #\n # #"), Game::ParseLevel(".\n#.#.#\n.#.#"));
  EXPECT_EQ(Game::ParseLevel(".   #\n. # # #"), Game::ParseLevel("....#\n..#.#.#"));
}

TEST(LevelFile, ALineThatMayBeASlipIsRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"#.XO.\n###", "line 1, column 4: unknown character 'O'"},
      {"X-X\nXOX", "line 2, column 2: unknown character 'O'"},
      {"###\n#.#. middle", "line 2, column 6: unknown character 'm'"},
      {"My wall\n=======\n.##.", "line 2, column 1: this could underline the title"},
      {"# My wall\n# =====\n.##.", "line 2, column 1: a line like this"},
      {"# . #\n # . #", "line 2, column 2: spaces part the cells"},
      {"...\n...", "line 1, column 1: the level has no brick"},
      {"OOOO\n####", "line 1, column 1: unknown character 'O'"},
      {"=====\n# my level\n=====\n\n####", "line 1, column 1: this could be the frame"},
      {"paddle_width 2\n####", "line 1, column 1: a level file can't set an option"},
      {"lives=1\n####", "line 1, column 1: a level file can't set an option"},
  };
  for (const auto& [text, error] : cases) {
    const auto parse = [source = text] { Game::ParseLevel(source); };
    EXPECT_THAT(parse, ThrowsMessage<std::invalid_argument>(StartsWith(error)));
  }
}

}  // namespace
}  // namespace gridcade::breakout
