#include "agents/scripted/experts/breakout.h"

#include <gtest/gtest.h>

#include "tests/support/states.h"

namespace gridcade::breakout {
namespace {

using gridcade::testing::Start;

Action ExpertAction(const State& state) { return Expert(state); }

double MeanScore(Action (*choose)(const State&), int episodes, int paddle_width = 3) {
  double total = 0;
  for (int seed = 0; seed < episodes; ++seed) {
    State state = Start<Game>(seed, {{"paddle_width", paddle_width}});
    while (!state.status.over() && state.status.steps < 10'000) Advance<Game>(state, choose(state));
    total += static_cast<double>(state.status.score);
  }
  return total / episodes;
}

Action StayUnderTheBall(const State& state) {
  const int lead = state.ball.column() - state.paddle.centre();
  return lead < 0 ? kLeft : lead > 0 ? kRight : kNoop;
}

TEST(BreakoutExpert, StayingUnderTheBallScoresUnderAQuarterOfIt) {
  EXPECT_LT(4 * MeanScore(StayUnderTheBall, 200), MeanScore(ExpertAction, 20));
}

TEST(BreakoutExpert, ClearsTheWallWithAPaddleOneCellWide) {
  constexpr int kPointsInAWall = 350;
  EXPECT_GT(MeanScore(ExpertAction, 20, 1), kPointsInAWall);
}

}  // namespace
}  // namespace gridcade::breakout
