#include <gmock/gmock.h>

#include <set>

#include "envs/breakout/breakout.h"
#include "tests/support/states.h"

namespace gridcade::breakout {
namespace {

using gridcade::testing::Look;
using gridcade::testing::Start;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Puts the ball in the middle of a cell.
void Place(State& state, int column, int row, int dx, int dy) {
  state.ball = {{static_cast<int16_t>(column * kCellPixels + kCellPixels / 2),
                 static_cast<int16_t>(row * kCellPixels + kCellPixels / 2)},
                static_cast<int8_t>(dx),
                static_cast<int8_t>(dy)};
}

int Bricks(const State& state) {
  int count = 0;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    count += state.tiles.IsBrick(cell % kSide, cell / kSide);
  }
  return count;
}

// A ball about to land in `column`, over a paddle on columns 6 to 8.
State AboutToLand(int column, uint64_t seed = 0) {
  State state = Start<Game>(seed);
  state.paddle.x = 6;
  Place(state, column, kPaddleRow - 1, 1, 20);
  return state;
}

TEST(Breakout, WallsAreTheTopAndSidesAnd98BricksFillRowsOneToSeven) {
  const BitPlanes bits = Look<Game>(Start<Game>());
  ASSERT_EQ(bits.field().width, 16);
  ASSERT_EQ(bits.field().height, 16);
  for (int y = 0; y < 16; ++y) EXPECT_EQ(bits.plane(kTilesChannel)[y], y <= 7 ? 0xffff : 0x8001);
  EXPECT_EQ(Bricks(Start<Game>()), 98);
}

TEST(Breakout, ThePaddleMovesOneCellAStepAndOnlyIntoAnEmptyCell) {
  for (const int width : {1, 3}) {
    State state = Start<Game>(0, {{"paddle_width", width}});
    for (const auto& [action, from, to] : {std::tuple{kLeft, 5, 4},
                                           {kRight, 5, 6},
                                           {kNoop, 5, 5},
                                           {kLeft, 1, 1},
                                           {kRight, 15 - width, 15 - width}}) {
      Place(state, 8, 10, 1, -1);
      state.paddle.x = static_cast<int8_t>(from);
      Advance<Game>(state, action);
      EXPECT_EQ(Look<Game>(state).plane(kPaddleChannel)[15], FirstBits(width) << to);
    }
  }
}

TEST(Breakout, ABrickBreaksTurnsTheBallBackAndPaysByItsRow) {
  for (const auto& [row, points] :
       {std::pair{7, 1}, {6, 1}, {5, 3}, {4, 3}, {3, 5}, {2, 5}, {1, 7}}) {
    State state = Start<Game>();
    for (int y = row + 1; y <= kBrickRows; ++y) state.tiles.Remove(5, y);
    Place(state, 5, row + 1, 1, -20);
    EXPECT_EQ(Advance<Game>(state, kNoop), points);
    EXPECT_FALSE(state.tiles.IsSolid(5, row));
    EXPECT_GT(state.ball.dy, 0);
  }
}

TEST(Breakout, AWallTurnsTheBallBackAndStays) {
  State state = Start<Game>();
  Place(state, 1, 10, -20, 1);
  EXPECT_EQ(Advance<Game>(state, kNoop), 0);
  EXPECT_GT(state.ball.dx, 0);
  EXPECT_EQ(state.ball.column(), 1);
  EXPECT_TRUE(state.tiles.IsSolid(0, 10));
}

TEST(Breakout, TheBallDoesNotSlipBetweenTwoCorners) {
  State state = Start<Game>(0, {}, "....#\n.....#\n#\n");
  Place(state, 5, 2, 20, -20);
  Advance<Game>(state, kNoop);
  EXPECT_EQ(state.ball.column(), 5);
  EXPECT_EQ(state.ball.row(), 2);
}

TEST(Breakout, TheBottomIsOpenAndTheThirdLostBallEndsTheGame) {
  State state = Start<Game>();
  for (const int lives : {2, 1, 0}) {
    Place(state, 1, kPaddleRow - 1, 1, 20);
    Advance<Game>(state, kNoop);
    EXPECT_EQ(state.status.lives, lives);
  }
  EXPECT_TRUE(state.status.over());
}

TEST(Breakout, ThePlaceOfTheHitChoosesTheAngleWithALittleChanceAndNeverStraightUp) {
  for (const auto& [column, side, slope] : {std::tuple{6, -1, kSlopes[kDiagonal]},
                                            {7, 1, kSlopes[kSteep]},
                                            {8, 1, kSlopes[kDiagonal]}}) {
    int aimed = 0;
    for (uint64_t seed = 0; seed < 200; ++seed) {
      State state = AboutToLand(column, seed);
      Advance<Game>(state, kNoop);
      ASSERT_LT(state.ball.dy, 0);
      ASSERT_GT(state.ball.dx * side, 0);
      aimed += state.ball.dx * side * slope.along == -state.ball.dy * slope.across;
    }
    EXPECT_GT(aimed, 140);
    EXPECT_LT(aimed, 195);
  }
}

TEST(Breakout, TheBallGainsSpeedWithHitsAndStages) {
  const auto pixels_in_a_step = [](int stage, int hits) {
    State state = AboutToLand(7);
    state.status.stage = static_cast<int16_t>(stage);
    state.hits = static_cast<uint8_t>(hits);
    Advance<Game>(state, kNoop);
    const int before = state.ball.at.y;
    Advance<Game>(state, kNoop);
    return before - state.ball.at.y;
  };
  EXPECT_GT(pixels_in_a_step(1, 16), pixels_in_a_step(1, 0));
  EXPECT_GT(pixels_in_a_step(4, 0), pixels_in_a_step(1, 0));
}

TEST(Breakout, AClearedWallIsRebuiltForTheNextStage) {
  State state = Start<Game>();
  state.tiles = Tiles(Game::ParseLevel("#\n"));
  Place(state, 1, 2, 1, -20);
  EXPECT_EQ(Advance<Game>(state, kNoop), 7);
  EXPECT_EQ(state.status.stage, 2);
  EXPECT_EQ(Bricks(state), 98);
}

TEST(Breakout, EveryServeCanBeReachedEvenWithTheNarrowestPaddle) {
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    State state = Start<Game>(seed, {{"paddle_width", 1}, {"start_stage", 99}});
    Ball ball = state.ball;
    Tiles tiles = state.tiles;
    while (ball.row() != kPaddleRow) Move(ball, tiles, [](int, int) {});
    while (state.hits == 0) {
      const int x = state.paddle.x;
      Advance<Game>(state, ball.column() < x ? kLeft : ball.column() > x ? kRight : kNoop);
      ASSERT_EQ(state.status.lives, 3) << seed;
    }
  }
}

TEST(BreakoutLevels, TenThousandAreValidVariedAndReadBack) {
  std::set<std::array<BitRow, kBrickRows>> walls;
  for (uint64_t number = 0; number < 10'000; ++number) {
    const Level level = Game::GenerateLevel(number);
    ASSERT_EQ(Game::ParseLevel(Game::FormatLevel(level)), level) << number;
    auto state = BlankState<State>(0, 3, 1);
    Game::Reset({3}, level, state);
    testing::CheckState<Game>(state);
    ASSERT_GE(Bricks(state), 30) << number;
    walls.insert(level.bricks);
  }
  EXPECT_GT(walls.size(), 9'900);
}

TEST(BreakoutLevels, AWrongFileGetsItsLineColumnAndCause) {
  const auto refuses = [](const char* cause) {
    return ThrowsMessage<std::invalid_argument>(HasSubstr(cause));
  };
  EXPECT_THAT([] { Game::ParseLevel("##\n#?\n"); }, refuses("line 2, column 2"));
  EXPECT_THAT([] { Game::ParseLevel("###############\n"); }, refuses("line 1, column 15"));
  EXPECT_THAT([] { Game::ParseLevel("#\n#\n#\n#\n#\n#\n#\n#\n"); }, refuses("line 8"));
  EXPECT_THAT([] { Game::ParseLevel("....\n"); }, refuses("brick"));
}

}  // namespace
}  // namespace gridcade::breakout
