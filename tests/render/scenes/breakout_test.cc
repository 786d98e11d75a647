#include "render/scenes/breakout.h"

#include <gtest/gtest.h>

#include "tests/render/frames.h"

namespace gridcade::render {
namespace {

using namespace breakout;

constexpr Rect TileAt(int x, int y) { return {32 * x, 32 * y, 32, 32}; }

TEST(BreakoutSceneTest, WallsAndBricksAreCopiesOfTiles) {
  State state = testing::Start<Game>();
  state.ball.at = {256, 400};
  state.tiles.Remove(5, 3);
  const Frame frame = FrameOf<Game>(state);
  ASSERT_EQ(frame.size.width, 512);
  ASSERT_EQ(frame.size.height, 512);
  const auto wall = frame.Cut(TileAt(0, 1));
  const auto empty = frame.Cut(TileAt(1, 9));
  EXPECT_NE(wall, empty);
  for (int y = 1; y < kSide; ++y) {
    EXPECT_EQ(frame.Cut(TileAt(0, y)), wall);
    EXPECT_EQ(frame.Cut(TileAt(kSide - 1, y)), wall);
  }
  for (int y = 1; y <= kBrickRows; ++y) {
    const auto brick = frame.Cut(TileAt(1, y));
    EXPECT_NE(brick, empty);
    for (int x = 1; x <= kLastColumn; ++x) {
      EXPECT_EQ(frame.Cut(TileAt(x, y)), x == 5 && y == 3 ? empty : brick);
    }
  }
}

TEST(BreakoutSceneTest, BallPaddleAndScoreGoOverTheTiles) {
  State state = testing::Start<Game>();
  state.ball.at = {100, 8 * 32};  // Its top half is over a brick.
  const Frame frame = FrameOf<Game>(state);
  EXPECT_GT(frame.Count(TileAt(3, 7), kWhite), 0);
  EXPECT_GT(frame.Count(TileAt(state.paddle.centre(), kPaddleRow), kSnow), 0);
  EXPECT_GT(frame.Count(TileAt(1, 0), kWhite), 0);
  EXPECT_GT(frame.Count(TileAt(1, 0), Dark(kSteel)), 0);
}

TEST(BreakoutSceneTest, TheBallMovesInEqualFramesThatEndOnItsPlace) {
  State state = testing::Start<Game>();
  state.ball = {{200, 320}, 20, 20};
  const Rect open = {32, 280, 448, 180};
  const Point start = FrameOf<Game>(state).Find(open, kWhite).corner();
  Advance<Game>(state, kNoop);
  for (int frame = 0; frame < 5; ++frame) {
    EXPECT_EQ(FrameOf<Game>(state, frame).Find(open, kWhite).corner(),
              (start + Point{4, 4} * (frame + 1)));
  }
}

}  // namespace
}  // namespace gridcade::render
