#include "agents/scripted/experts/shooter.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/support/states.h"

namespace gridcade::shooter {
namespace {

Action ExpertAction(const State& state) { return Expert(state); }

using namespace shmup;  // It has the names of actions.

constexpr int kStepLimit = 10000;

State Play(int seed, auto policy) {
  State state = testing::Start<Game>(seed);
  while (!state.status.over() && state.status.steps < kStepLimit)
    Advance<Game>(state, policy(state));
  return state;
}

int64_t MeanScore(int episodes, auto policy) {
  int64_t total = 0;
  for (int seed = 0; seed < episodes; ++seed) total += Play(seed, policy).status.score;
  return total / episodes;
}

int64_t ExpertScore() {
  static const int64_t score = MeanScore(10, ExpertAction);
  return score;
}

TEST(ShooterExpert, OutlastsTheEarlyStagesButNotTheStepLimit) {
  for (int seed = 100; seed < 110; ++seed) {
    const State state = Play(seed, ExpertAction);
    EXPECT_GE(state.status.stage, 6) << seed;
    EXPECT_TRUE(state.status.over()) << seed;
  }
}

TEST(ShooterExpert, ScoresFarAboveRandomPlay) {
  Rng rng(1);
  EXPECT_GT(ExpertScore(),
            50 * MeanScore(200, [&](const State&) { return rng.Below(2 * kMoves); }));
}

TEST(ShooterExpert, LeadsItsTarget) {
  State state = testing::Start<Game>();
  state.enemies.left.Add({24, 6});
  for (int step = 0; step < 9; ++step) Advance<Game>(state, Expert(state));
  EXPECT_GE(state.status.score, kKillPoints);
}

TEST(Shooter, HidingInACornerScoresLittle) {
  for (const Action corner : {kUpLeft, kUpRight, kDownLeft, kDownRight}) {
    const int64_t score = MeanScore(50, [&](const State&) { return corner + kFire; });
    RecordProperty(std::string(kFlightActions[corner].name), static_cast<int>(score));
    EXPECT_LT(score, ExpertScore() / 4);
  }
}

TEST(Shooter, SweepingAlongTheBottomScoresLittle) {
  const int64_t score = MeanScore(50, [](const State& state) {
    return kFire + (state.status.steps / kWidth % 2 ? kDownLeft : kDownRight);
  });
  RecordProperty("sweep", static_cast<int>(score));
  EXPECT_LT(score, ExpertScore() / 4);
}

}  // namespace
}  // namespace gridcade::shooter
