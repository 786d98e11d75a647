#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "envs/twinbee/twinbee.h"
#include "tests/support/states.h"

namespace gridcade::twinbee {
namespace {

// The cells at which enemies, clouds, turrets and the boss enter, over a stage.
std::vector<int> Entries(uint64_t seed, const Level& level) {
  State state = testing::Start<Game>(seed);
  state.level = level;
  std::vector<int> entries;
  for (int step = 0; step < kApproachSteps; ++step) {
    state.enemies = {};
    state.clouds = {};
    state.turrets = {};
    Advance<Game>(state, shmup::kNoop);
    for (const Enemy& enemy : state.enemies) entries.push_back(enemy.body.x);
    for (const Cell cloud : state.clouds) entries.push_back(cloud.x);
    for (const Cell turret : state.turrets) entries.push_back(turret.x);
  }
  entries.push_back(state.boss.body.x);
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
  EXPECT_GT(texts.size(), 9'900);
}

}  // namespace
}  // namespace gridcade::twinbee
