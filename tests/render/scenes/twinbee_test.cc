#include "render/scenes/twinbee.h"

#include <gtest/gtest.h>

#include <array>

#include "render/shmup_view.h"
#include "tests/render/frames.h"

namespace gridcade::render {
namespace {

using namespace twinbee;

constexpr std::array kOptionHues = {kOrange, kPink, kLime, kCyan};
// The lower half of the field, which nothing else reaches in the first steps.
constexpr Rect kLow = {0, 220, 320, 180};

Rect SquareAt(Cell cell, int side) {
  return Rect::Around(PointOf(shmup::CentreOf(cell)) + Point{0, kHudHeight}, side, side);
}

TEST(TwinBeeSceneTest, OptionsAreDrawnOldestFirst) {
  constexpr Cell kSpot = {3, 12};
  for (int newest = 1; newest <= kMaxOptions; ++newest) {
    // Options from `newest` on are at the spot, and the others have left with the ship.
    State state = testing::Start<Game>();
    state.history.ring.fill(kSpot);
    for (int step = 0; step < newest * kOptionLagSteps; ++step) state.history.Push(kStart);
    const Frame frame = FrameOf<Game>(state);
    for (int k = 1; k <= kMaxOptions; ++k) {
      EXPECT_EQ(frame.Count(SquareAt(kSpot, 20), kOptionHues[k - 1]) > 0, k == newest);
    }
  }
}

TEST(TwinBeeSceneTest, TheShipIsDrawnOnTop) {
  const State gathered = testing::Start<Game>();
  const State alone = testing::Start<Game>(0, {{"start_options", 0}});
  const Rect square = SquareAt(kStart, 14);
  EXPECT_EQ(FrameOf<Game>(gathered).Cut(square), FrameOf<Game>(alone).Cut(square));
  EXPECT_GT(FrameOf<Game>(gathered).Count(square, kSnow), 0);
}

TEST(TwinBeeSceneTest, TheShipMovesFourPixelsAFrameAndOptionsTraceItTenFramesApart) {
  State state = testing::Start<Game>();
  for (int8_t x = 2; x <= 12; ++x) state.history.Push({x, 17});
  const auto hull = [&](const Frame& frame) { return frame.Find(kLow, kSnow).x; };
  const int end = hull(FrameOf<Game>(state));
  for (int number = 0; number < 5; ++number) {
    const Frame frame = FrameOf<Game>(state, number);
    const int behind = 4 * (4 - number);
    EXPECT_EQ(hull(frame), end - behind);
    for (int k = 1; k <= kMaxOptions; ++k) {
      const Point centre = frame.Find(kLow, Deep(kOptionHues[k - 1])).centre();
      EXPECT_EQ(centre, (SquareAt({12, 17}, 0).centre() - Point{behind + 4 * 10 * k, 0}));
    }
  }
}

}  // namespace
}  // namespace gridcade::render
