#include "render/scenes/crush_roller.h"

#include <gtest/gtest.h>

#include <bit>

#include "render/hud.h"
#include "tests/render/frames.h"

namespace gridcade::render {
namespace {

using namespace crush_roller;

constexpr Color kFishBody = kYellow;

Rect SquareAt(Cell cell, int side) {
  return Rect::Around(MazeView::CentreOf(cell) + Point{0, kHudHeight}, side, side);
}

// Both fish are out of sight, and the player is away from the bridges.
State Quiet() {
  State state = testing::Start<Game>();
  for (Fish& fish : state.fish) fish.wait = kMaxWaitSteps;
  return state;
}

State WithFish(Cell cell, Direction heading) {
  State state = Quiet();
  state.fish[0] = {Mover::Placed(cell, heading), kCellParts / 2};
  return state;
}

Cell CrossingOf(const Level& level, Axis axis) {
  return level.DeckCell(axis, std::countr_zero(level.AllRoads().under[axis]));
}

Direction Way(Axis axis) { return axis == kEastWest ? maze::kRight : maze::kDown; }

class CrushRollerSceneTest : public ::testing::TestWithParam<Axis> {
 protected:
  const Axis axis = GetParam();
  const Cell crossing = CrossingOf(Quiet().level, axis);
};
INSTANTIATE_TEST_SUITE_P(Bridges, CrushRollerSceneTest, ::testing::ValuesIn(kAxes));

TEST_P(CrushRollerSceneTest, ABridgeHidesWhoeverIsUnderIt) {
  const Rect deck = SquareAt(crossing, 26);
  const auto empty = FrameOf<Game>(Quiet()).Cut(deck);
  EXPECT_EQ(FrameOf<Game>(WithFish(crossing, Way(Across(axis)))).Cut(deck), empty);
  State state = Quiet();
  state.player = Mover::Placed(crossing, Way(Across(axis)));
  EXPECT_EQ(FrameOf<Game>(state).Cut(deck), empty);
}

TEST_P(CrushRollerSceneTest, WhoeverComesOutIsAboveTheRoadAndStillBelowTheBridge) {
  State state = Quiet();
  const Direction way = Way(Across(axis));
  state.player = {state.level.maze.Neighbour(crossing, way), crossing, way};
  const Rect deck = SquareAt(crossing, 26);
  for (int frame = 0; frame < 4; ++frame) {
    EXPECT_EQ(FrameOf<Game>(state, frame).Cut(deck), FrameOf<Game>(Quiet()).Cut(deck));
  }
  EXPECT_GT(FrameOf<Game>(state).Count(SquareAt(state.player.at, 26), kRed), 0);
}

TEST_P(CrushRollerSceneTest, WhoeverIsOnABridgeIsAboveIt) {
  const Frame frame = FrameOf<Game>(WithFish(crossing, Way(axis)));
  EXPECT_GT(frame.Count(SquareAt(crossing, 26), kFishBody), 50);
}

TEST_P(CrushRollerSceneTest, ARollerIsAboveEveryone) {
  const Cell roller = Quiet().rollers[axis].at;
  const Frame frame = FrameOf<Game>(WithFish(roller, Way(axis)));
  EXPECT_EQ(frame.Cut(SquareAt(roller, 16)), FrameOf<Game>(Quiet()).Cut(SquareAt(roller, 16)));
  EXPECT_NE(frame.Cut(SquareAt(roller, 26)), FrameOf<Game>(Quiet()).Cut(SquareAt(roller, 26)));
}

TEST_P(CrushRollerSceneTest, TheLastBareRoadShowsEvenUnderABridge) {
  State painted = Quiet();
  painted.fresh = {};
  State bare = painted;
  bare.fresh.under[axis] = BitRow{1} << Along(axis, crossing);
  const Rect around = SquareAt(crossing, 60);
  EXPECT_EQ(FrameOf<Game>(painted).Count(around, Pale(kSteel)), 0);
  EXPECT_GT(FrameOf<Game>(bare).Count(around, Pale(kSteel)), 100);
  EXPECT_NE(Scene<Game>::Print(painted).Ansi({}), Scene<Game>::Print(bare).Ansi({}));
}

}  // namespace
}  // namespace gridcade::render
