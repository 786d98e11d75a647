#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "envs/shooter/shooter.h"
#include "tests/support/states.h"

namespace gridcade::shooter {
namespace {

// The top row's enemies, which have just entered, over a stage with no shot fired.
std::vector<BitRow> Entries(uint64_t seed, const Level& level) {
  State state = testing::Start<Game>(seed, {{"start_stage", 4}});
  state.level = level;
  std::vector<BitRow> entries;
  for (int step = 0; step < kStageSteps - 1; ++step) {
    state.enemies = {};
    Advance<Game>(state, shmup::kNoop);
    entries.insert(entries.end(), {state.enemies.left.rows[0], state.enemies.right.rows[0]});
  }
  return entries;
}

TEST(Levels, ANumberFixesWhatEntersAndTheBuiltInLevelDoesNot) {
  EXPECT_EQ(Entries(0, Game::GenerateLevel(7)), Entries(1, Game::GenerateLevel(7)));
  EXPECT_NE(Entries(0, Game::GenerateLevel(7)), Entries(0, Game::GenerateLevel(8)));
  EXPECT_NE(Entries(0, Level()), Entries(1, Level()));
}

TEST(Levels, TheFirstTenThousandAreValidAndDistinct) {
  std::set<std::string> texts;
  State state = testing::Start<Game>();
  for (int number = 0; number < 10'000; ++number) {
    state.level = Game::GenerateLevel(number);
    testing::CheckState<Game>(state);
    texts.insert(Game::FormatLevel(state.level));
  }
  EXPECT_GT(texts.size(), 9'990);
}

TEST(Levels, SendAsManyEnemiesAsChanceDoes) {
  const auto mean_count = [](bool generated) {
    double count = 0;
    for (int i = 0; i < 50; ++i) {
      for (const BitRow row : Entries(i, generated ? Game::GenerateLevel(i) : Level())) {
        count += std::popcount(row);
      }
    }
    return count / 50;
  };
  EXPECT_NEAR(mean_count(true), mean_count(false), 2);
}

}  // namespace
}  // namespace gridcade::shooter
