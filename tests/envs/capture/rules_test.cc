#include <gtest/gtest.h>

#include <set>

#include "envs/capture/capture.h"
#include "envs/maze/generator.h"
#include "tests/support/states.h"

namespace gridcade::capture {
namespace {

enum : Action { kStay, kUp, kLeft, kDown, kRight };
using Actions = std::array<Action, kPlayers>;

constexpr int8_t kRow = 6;
constexpr Cell kEnergizer = {20, kRow};

// A road around the edge, and one across the middle, which is its own mirror. The dots are in the
// top and bottom rows.
State Scene() {
  Level level = {.maze = {.width = kWidth, .height = kHeight}, .energizer = kEnergizer};
  for (const int8_t y : {0, int{kRow}, kHeight - 1}) {
    maze::LayCorridor(level.maze, {0, y}, maze::kRight, kWidth - 1);
    if (y != kRow) level.dots.rows[y] = FirstBits(kHalfWidth) << kHalfWidth;
  }
  for (const int8_t x : {0, kWidth - 1})
    maze::LayCorridor(level.maze, {x, 0}, maze::kDown, kHeight - 1);
  auto state = BlankState<State>(0, 1, 1);
  Game::Reset({}, level, state);
  return state;
}

// Puts a player in the middle row, at a column of its own frame. What it carries leaves the maze.
void Put(State& state, int seat, int8_t x, int carried = 0) {
  state.player(seat) = {Mover::Placed({x, kRow}, maze::kRight), static_cast<uint8_t>(carried)};
  Cells& dots = state.teams[TeamOf(seat)].dots;
  Cells(dots).ForEach([&](Cell cell) {
    if (carried-- > 0) dots.Remove(cell);
  });
}

std::array<Points, kPlayers> Play(State& state, Actions actions, int steps = 1) {
  std::array<Points, kPlayers> points{};
  for (int step = 0; step < steps; ++step) {
    points = AdvanceAll<Game>(state, actions);
    testing::CheckState<Game>(state);
  }
  return points;
}

int ColumnOf(const State& state, int seat) { return state.player(seat).body.at.x; }

TEST(Capture, APlayerMovesACellOrStays) {
  State state = Scene();
  Play(state, {kRight, kLeft, kStay, kUp});
  EXPECT_EQ(state.player(0).body.at, (Cell{1, 0}));
  EXPECT_EQ(state.player(1).body.at, kStarts[1]);
  EXPECT_EQ(state.player(2).body.at, kStarts[0]);
  EXPECT_EQ(state.player(3).body.at, (Cell{0, kHeight - 2}));
}

TEST(Capture, DotsAreCarriedAndScoreOnlyAtHome) {
  State state = Scene();
  EXPECT_EQ(Play(state, {kRight}, kHalfWidth + 2), (std::array{0, 0, 0, 0}));
  EXPECT_EQ(state.player(0).carried, 3);
  EXPECT_EQ(Play(state, {kLeft}, 3), (std::array{3, 3, -3, -3}));
  EXPECT_EQ(state.status.score, 3);
  TakeSeat(state, 2);
  EXPECT_EQ(state.status.score, -3);
}

TEST(Capture, ACaughtPacManDropsItsDotsNearbyOnThatHalfAndGoesBack) {
  State state = Scene();
  Put(state, 0, 13, 4);
  Put(state, 2, 8);
  Play(state, {kRight, kStay, kRight});
  EXPECT_EQ(state.player(0).body.at, kStarts[0]);
  EXPECT_EQ(state.player(0).carried, 0);
  EXPECT_EQ(state.teams[0].dots.rows[kRow], 0b1111U << 12);
  EXPECT_EQ(ColumnOf(state, 2), 9);
}

TEST(Capture, NobodyPassesThroughAnOpponent) {
  State state = Scene();
  Put(state, 0, 14);
  Put(state, 2, 8);
  Play(state, {kRight, kStay, kRight});
  EXPECT_EQ(state.player(0).body.at, kStarts[0]);
}

TEST(Capture, TwoThatMeetHeadOnAtTheBorderStay) {
  for (const auto& [column, action] : {std::pair<int8_t, Action>{11, kRight}, {12, kLeft}}) {
    State state = Scene();
    Put(state, 0, column, column - 11);
    Put(state, 2, column);
    EXPECT_EQ(Play(state, {action, kStay, action})[0], 0);
    EXPECT_EQ(ColumnOf(state, 0), column);
    EXPECT_EQ(ColumnOf(state, 2), column);
  }
}

TEST(Capture, AnEnergizerTurnsTouchesRoundForFortySteps) {
  for (const int wait : {kPowerSteps - 1, kPowerSteps}) {
    State state = Scene();
    Put(state, 0, kEnergizer.x - 1);
    Put(state, 2, 2);
    Play(state, {kRight});
    EXPECT_FALSE(state.teams[0].has_energizer_left);
    Play(state, {}, wait);
    Play(state, {kRight});
    EXPECT_EQ(state.player(wait < kPowerSteps ? 2 : 0).body.at, kStarts[0]);
    EXPECT_EQ(state.player(wait < kPowerSteps ? 0 : 2).body.at.y, kRow);
  }
}

TEST(Capture, AGhostWhoseOwnTeamHasPowerStillCatches) {
  State state = Scene();
  state.teams[1].power_steps = kPowerSteps;
  Put(state, 0, 13);
  Put(state, 2, 9);
  Play(state, {kRight});
  EXPECT_EQ(state.player(0).body.at, kStarts[0]);
}

TEST(Capture, AfterFortyQuietStepsBothTeamsHavePower) {
  State state = Scene();
  Play(state, {kRight}, kHalfWidth);  // It eats a dot in the last of these.
  Play(state, {}, kMostQuietSteps - 1);
  EXPECT_EQ(state.teams[0].power_steps, 0);
  Play(state, {});
  for (const Team& team : state.teams) EXPECT_EQ(team.power_steps, kRushSteps);
}

TEST(Capture, AMatchEndsAfter300StepsOrWithAllButTwoDots) {
  State idle = Scene();
  Play(idle, {}, kMatchSteps - 1);
  EXPECT_FALSE(idle.status.over());
  Play(idle, {});
  EXPECT_TRUE(idle.status.over());
  for (const int carried : {kDots - 3, kDots - 2}) {
    State state = Scene();
    Put(state, 1, kHalfWidth, carried);
    Play(state, {kStay, kLeft});
    EXPECT_EQ(state.status.over(), carried == kDots - 2);
  }
}

TEST(Capture, AnOpponentIsSeenWithinFiveCellsOfEitherTeammate) {
  for (const int8_t column : {5, 6}) {
    State state = Scene();
    Put(state, 1, column);
    Put(state, 2, 12);  // Column 11, to the first team.
    EXPECT_EQ(testing::Look<Game>(state).At(kPreyChannel, 11, kRow), column == 6);
  }
}

TEST(Capture, GeneratedMazesAreSoundAndDiffer) {
  std::set<std::string> texts;
  for (uint64_t number = 0; number < 3000; ++number) {
    const Level level = Game::GenerateLevel(number);
    auto state = BlankState<State>(0, 1, 1);
    Game::Reset({}, level, state);
    ASSERT_NO_THROW(testing::CheckState<Game>(state)) << number;
    texts.insert(Game::FormatLevel({level.maze, {}, {kHalfWidth - 2, 0}}));
  }
  EXPECT_GT(texts.size(), 2990);
}

}  // namespace
}  // namespace gridcade::capture
