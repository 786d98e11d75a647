#include "envs/core/stored_level.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "envs/core/registry.h"

namespace gridcade {
namespace {

bool IsBuilt(std::string_view name) {
  return std::ranges::any_of(AllGames(),
                             [&](const GameTable& game) { return game.description.name == name; });
}

struct Case {
  const char* game;
  const char* stored;
  const char* played = nullptr;  // What 0.1.0 made of it.
};

TEST(StoredLevel, IsTheLevelThatWasPlayed) {
  const Case cases[] = {
      {"breakout", "###\n#Xx\n= =", "###\n#.#"},
      {"breakout", "# wall\n# ===\n.#", "#.###\n.#"},
      {"breakout", "# . #", "#...#"},
      {"pacman", "#####\n#P.G#\n#.oF.\n#####", "#####\n#P.G#\n#####"},
      {"pacman", "###\n#P.G#\n###", "###__\n#P.G#\n###__"},
      {"pacman", "#######\n#o P G#\n#######", "#######\n#o.P.G#\n#######\nempty 2,1 4,1"},
      {"pacman", "# # # #\n# P . G\n# # # #", "#_#_#_#\n#_P_._G\n#_#_#_#"},
      {"pacman", "energizer 2,0\r\n\r\n  o─┐\r\n# a note\r\n  └─P", "o─o\n└─P"},
      {"crush_roller", "#.PF\n┌─┬──┬─┐\n├─┼─┬┼─┤\n│ │ ││ │\n└─┴─┴┴─┘\nbridge 0,1 4,1 5,0 5,3",
       "┌─┬──┬─┐\n├─┼─┬┼─┤\n│ │ ││ │\n└─┴─┴┴─┘\nbridge 0,1 4,1 5,0 5,3"},
  };
  for (const auto& [game, stored, played] : cases) {
    if (!IsBuilt(game)) continue;
    EXPECT_EQ(UpgradeStoredLevel(game, stored), FindGame(game).RereadLevel(played)) << stored;
  }
}

TEST(StoredLevel, TextThatWasRefusedStillIs) {
  const Case cases[] = {
      {"breakout", "X-X"},
      {"breakout", "Wall\n###"},
      {"breakout", "// gridcade level 1: pacman\n###"},
      {"pacman", "%%%%%\n%P.G%\n%%%%%"},
      {"pacman", "level 1\n#####\n#P.G#\n#####"},
      {"pacman", "#####\n#..G#\n#####\nplayer 1,1 # here"},
      {"pacman", "#####\n#P.G#\n\n#####"},
      {"pacman", "player 1,1"},
  };
  for (const Case& refused : cases) {
    EXPECT_THROW(UpgradeStoredLevel(refused.game, refused.stored), std::invalid_argument)
        << refused.stored;
  }
}

TEST(StoredLevel, CanonicalTextIsUnchanged) {
  for (const GameTable& game : AllGames()) {
    if (!game.has_level_files()) {
      EXPECT_THROW(UpgradeStoredLevel(game.description.name, "#"), std::invalid_argument);
      continue;
    }
    for (const std::string& text : {game.RereadLevel(game.built_in_level), game.LevelText(7)}) {
      EXPECT_EQ(UpgradeStoredLevel(game.description.name, text), text);
    }
  }
}

}  // namespace
}  // namespace gridcade
