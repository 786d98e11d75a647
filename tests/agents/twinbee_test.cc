#include "agents/scripted/experts/twinbee.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/support/states.h"

namespace gridcade::twinbee {
namespace {

Action ExpertAction(const State& state) { return Expert(state); }

using namespace shmup;  // It has the names of actions.

constexpr int kStepLimit = 10000;

State Play(int seed, auto policy, const testing::GivenOptions& options = {},
           int steps = kStepLimit) {
  State state = testing::Start<Game>(seed, options);
  while (!state.status.over() && state.status.steps < steps) Advance<Game>(state, policy(state));
  return state;
}

int64_t MeanScore(int episodes, auto policy) {
  int64_t total = 0;
  for (int seed = 0; seed < episodes; ++seed) total += Play(seed, policy).status.score;
  return total / episodes;
}

int64_t ExpertScore() {
  static const int64_t score = MeanScore(5, ExpertAction);
  return score;
}

void ExpectLowScore(const std::string& name, auto policy) {
  const int64_t score = MeanScore(10, policy);
  ::testing::Test::RecordProperty(name, static_cast<int>(score));
  EXPECT_LT(score, ExpertScore() / 4) << name;
}

TEST(TwinBeeExpert, BeatsManyBossesButDoesNotReachTheStepLimit) {
  for (int seed = 100; seed < 105; ++seed) {
    const State state = Play(seed, ExpertAction);
    EXPECT_GE(state.status.stage, 6) << seed;
    EXPECT_TRUE(state.status.over()) << seed;
  }
}

TEST(TwinBeeExpert, ScoresFarAboveRandomPlay) {
  Rng rng(1);
  EXPECT_GT(ExpertScore(),
            50 * MeanScore(200, [&](const State&) { return rng.Below(kActions.size()); }));
}

TEST(TwinBeeExpert, JugglesBellsForEveryPowerUp) {
  for (int seed = 0; seed < 5; ++seed) {
    const State state = Play(seed, ExpertAction, {{"start_options", 0}}, 1200);
    EXPECT_EQ(state.options, kMaxOptions) << seed;
    EXPECT_TRUE(state.twin_gun && state.shield) << seed;
  }
}

TEST(TwinBeeExpert, BombsMostTurrets) {
  int bombed = 0;
  const auto counting = [&](const State& state) {
    for (const auto& event : state.events.ring) {
      bombed += event.kind == EventKind::kTurretKilled && event.Age(state.status) == 0;
    }
    return Expert(state);
  };
  Play(0, counting, {}, kApproachSteps);
  EXPECT_GE(bombed, 5);
}

TEST(TwinBee, HidingInACornerScoresLittle) {
  for (const Action corner : {kUpLeft, kUpRight, kDownLeft, kDownRight}) {
    ExpectLowScore(std::string(kActions[corner].name),
                   [&](const State&) { return corner + kFire; });
  }
}

TEST(TwinBee, KeepingTheBossAliveScoresLittle) {
  ExpectLowScore("boss", [](const State& state) -> Action {
    const bool nearly_beaten =
        state.boss.present() && state.boss.health < state.boss.full_health * 2 / 3;
    return nearly_beaten ? Expert(state) % kMoves : Expert(state);
  });
}

TEST(TwinBee, FarmingBellsAloneScoresLittle) {
  ExpectLowScore("bells", [](State state) -> Action {
    const bool has_errand = !state.bells.empty() || !state.clouds.empty();
    state.twin_gun = state.shield = true;  // It then wants yellow bells only.
    return has_errand && !state.boss.present() ? Expert(state) : Expert(state) % kMoves;
  });
}

}  // namespace
}  // namespace gridcade::twinbee
