// Scenes are set in the built-in maze:
//
//       0  3  6  9  12 15
//    0  ┌──┴──┬──┬──┴──┐     The north-south bridge joins (9, 0) and (9, 9), over (9, 3).
//    3  └──┬──┴──┼──┬──┘
//    6  ┬──┴──┐  │  └──┬
//    9  └──┬──┼──┴──┬──┘
//   12  ┬──┴──┼─────┴──┬     The east-west bridge joins (3, 12) and (12, 12), over (6, 12).
//   15  └──┬──┴─────┬──┘
#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "envs/crush_roller/crush_roller.h"
#include "tests/support/states.h"

namespace gridcade::crush_roller {
namespace {

using maze::kDown;
using maze::kLeft;
using maze::kRight;
using maze::kUp;
using testing::Look;
using testing::Start;

constexpr int kSeeds = 200;

// The player alone, with the fish at home for longer than any scene lasts.
State Scene(Cell cell, Direction heading, uint64_t seed = 0) {
  State state = Start<Game>(seed);
  state.player = Mover::Placed(cell, heading);
  for (Fish& fish : state.fish) fish.wait = kMaxWaitSteps;
  return state;
}

// At stage 1 a fish with no progress stays put for one step, and one that is ready moves.
constexpr uint8_t kResting = 0;
constexpr uint8_t kReady = kCellParts - 1;

void PutFish(State& state, int index, Cell cell, Direction heading, uint8_t progress) {
  state.fish[index] = {Mover::Placed(cell, heading), progress, 0};
}

void PutIntruder(State& state, Cell cell, Direction heading) {
  state.intruder = {Mover::Placed(cell, heading), kIntruderSteps, true};
}

void PaintAllBut(State& state, const Roads& rest) {
  state.fresh = rest;
  state.roads_left = static_cast<int16_t>(rest.Count());
}

Roads Only(std::initializer_list<Cell> cells) {
  Roads roads;
  for (const Cell cell : cells) roads.top.Add(cell);
  return roads;
}

Points Act(State& state, Action action, int steps) {
  Points points = 0;
  for (int step = 0; step < steps; ++step) {
    points += Advance<Game>(state, action);
    testing::CheckState<Game>(state);
  }
  return points;
}
Points Go(State& state, Direction direction, int steps = 1) {
  return Act(state, maze::ActionFor(direction), steps);
}
Points Wait(State& state, int steps = 1) { return Act(state, 0, steps); }

Cell Roller(const State& state, Axis axis) { return state.rollers[axis].at; }

TEST(Player, KeepsGoingUntilAWallAndDropsImpossibleTurns) {
  State state = Scene({3, 15}, kLeft);
  Go(state, kUp, 2);
  EXPECT_EQ(state.player.at, (Cell{1, 15}));
  Wait(state, 3);
  EXPECT_EQ(state.player.at, (Cell{0, 15}));
}

TEST(Player, WrapsAroundBothEdges) {
  State state = Scene({0, 6}, kLeft);
  Wait(state);
  EXPECT_EQ(state.player.at, (Cell{15, 6}));
  state = Scene({3, 0}, kUp);
  Wait(state);
  EXPECT_EQ(state.player.at, (Cell{3, 15}));
}

TEST(Paint, PaysOnceForEachCell) {
  State state = Scene({9, 15}, kLeft);
  EXPECT_EQ(Go(state, kLeft, 3), 3 * kPaintPoints);
  EXPECT_EQ(Go(state, kRight, 3), 0);
}

TEST(Paint, CoversEachLayerOfACrossingSeparately) {
  State state = Scene({6, 11}, kDown);
  EXPECT_EQ(Wait(state), kPaintPoints);
  EXPECT_EQ(state.fresh.under[kEastWest], 0U);
  EXPECT_TRUE(state.fresh.top.Has({6, 12}));
  state.player = Mover::Placed({7, 12}, kLeft);
  EXPECT_EQ(Wait(state), kPaintPoints);
  EXPECT_FALSE(state.fresh.top.Has({6, 12}));
}

TEST(Paint, SurvivesADeath) {
  State state = Scene({9, 15}, kLeft);
  Wait(state, 2);
  PutFish(state, 0, {6, 15}, kRight, kResting);
  Wait(state);
  EXPECT_EQ(state.status.lives, 2);
  EXPECT_EQ(state.player.at, state.level.start);
  EXPECT_FALSE(state.fresh.top.Has({8, 15}));
}

TEST(Stage, EndsOnlyWhenTheRoadsUnderTheBridgesArePaintedToo) {
  State state = Scene({7, 3}, kRight);
  Roads rest = Only({{8, 3}});
  rest.under[kNorthSouth] = 1 << 3;
  PaintAllBut(state, rest);
  state.rollers[kEastWest].at = {11, 12};
  state.crushes = 2;
  Wait(state);
  EXPECT_EQ(state.status.stage, 1);
  Wait(state);
  EXPECT_EQ(state.status.stage, 2);
  EXPECT_EQ(state.roads_left, state.roads - 1);
  EXPECT_EQ(Roller(state, kEastWest), (Cell{4, 12}));
  EXPECT_EQ(state.crushes, 0);
  EXPECT_FALSE(state.intruder.has_come);
}

TEST(Crossing, AllowsNoTurnOnEitherLayer) {
  State state = Scene({6, 12}, kDown);
  Go(state, kRight);
  EXPECT_EQ(state.player.at, (Cell{6, 13}));
  state = Scene({6, 12}, kRight);
  Go(state, kUp);
  EXPECT_EQ(state.player.at, (Cell{7, 12}));
}

TEST(Crossing, AllowsFishNoTurn) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    State state = Scene({9, 1}, kUp, seed);
    PutFish(state, 0, {9, 3}, kRight, kReady);
    Wait(state);
    ASSERT_EQ(state.fish[0].body.at, (Cell{10, 3}));
  }
}

TEST(Crossing, KeepsItsLayersApart) {
  for (const auto& [heading, lives] : {std::pair{kRight, 3}, {kUp, 2}}) {
    State state = Scene({6, 11}, kDown);
    PutFish(state, 0, {6, 12}, heading, kResting);
    Wait(state);
    EXPECT_EQ(state.status.lives, lives);
  }
}

TEST(Roller, StartsJustInsideTheWestOrSouthEndOfAnyMap) {
  const State built_in = Start<Game>();
  EXPECT_EQ(Roller(built_in, kEastWest), (Cell{4, 12}));
  EXPECT_EQ(Roller(built_in, kNorthSouth), (Cell{9, 8}));
  const State other = Start<Game>(0, {},
                                  "┌─┬──┬─┐\n"
                                  "├─┼─┬┼─┤\n"
                                  "│ │ ││ │\n"
                                  "└─┴─┴┴─┘\n"
                                  "bridge 4,1 0,1 5,3 5,0");
  EXPECT_EQ(Roller(other, kEastWest), (Cell{1, 1}));
  EXPECT_EQ(Roller(other, kNorthSouth), (Cell{5, 2}));
}

TEST(Roller, GoesTwoCellsAStepAndPaints) {
  State state = Scene({3, 12}, kRight);
  EXPECT_EQ(Wait(state), 2 * kPaintPoints);
  EXPECT_EQ(state.player.at, (Cell{5, 12}));
  EXPECT_EQ(Roller(state, kEastWest), (Cell{6, 12}));
  state = Scene({9, 9}, kLeft);
  Go(state, kUp);
  EXPECT_EQ(Roller(state, kNorthSouth), (Cell{9, 6}));
}

TEST(Roller, AllowsNeitherTurnNorReverseWhilePushed) {
  for (const Direction direction : maze::kDirections) {
    State state = Scene({3, 12}, kRight);
    Wait(state);
    Go(state, direction, 2);
    EXPECT_EQ(state.player.at, (Cell{9, 12}));
  }
}

TEST(Roller, StopsInsideTheEndIsWalkedThroughAndIsPushedBack) {
  State state = Scene({3, 12}, kRight);
  Wait(state, 4);
  EXPECT_EQ(state.player.at, (Cell{10, 12}));
  EXPECT_FALSE(state.pushing);
  Wait(state, 2);
  EXPECT_EQ(state.player.at, (Cell{12, 12}));
  EXPECT_EQ(Roller(state, kEastWest), (Cell{11, 12}));
  Go(state, kLeft, 7);
  EXPECT_EQ(Roller(state, kEastWest), (Cell{4, 12}));
}

TEST(Roller, IsNotPushedFromBelow) {
  State state = Scene({6, 11}, kDown);
  state.rollers[kEastWest].at = {6, 12};
  Wait(state, 2);
  EXPECT_EQ(state.player.at, (Cell{6, 13}));
  EXPECT_EQ(Roller(state, kEastWest), (Cell{6, 12}));
}

TEST(Roller, CrushesAFishAnywhereAheadAtAnySpeed) {
  for (const int16_t stage : {1, 8, kMaxStage}) {
    for (int8_t x = 4; x <= 11; ++x) {
      for (const uint8_t progress : {kResting, kReady}) {
        State state = Scene({3, 12}, kRight);
        state.status.stage = stage;
        PutFish(state, 0, {x, 12}, kLeft, progress);
        EXPECT_EQ(Wait(state, 4), 7 * kPaintPoints + kCrushPoints[0]);
        EXPECT_EQ(state.status.lives, 3);
      }
    }
  }
}

TEST(Roller, SparesAFishUnderTheBridge) {
  State state = Scene({3, 12}, kRight);
  PutFish(state, 0, {6, 12}, kDown, kResting);
  Wait(state);
  EXPECT_TRUE(state.fish[0].swims());
}

TEST(Roller, AtRestCrushesNothing) {
  State state = Scene({0, 0}, kLeft);
  PutFish(state, 0, {5, 12}, kLeft, kReady);
  Wait(state, 3);
  EXPECT_EQ(state.fish[0].body.at, (Cell{3, 12}));
}

TEST(Roller, PaysDoubleForEachCrushThenNothingAndKeepsTheNewestEvents) {
  State state = Scene({3, 12}, kRight);
  Wait(state);
  std::vector<Points> paid;
  for (int crush = 0; crush < 6; ++crush) {
    state.player.at = {3, 12};
    state.rollers[kEastWest].at = {4, 12};
    PutFish(state, 0, {5, 12}, kLeft, kResting);
    paid.push_back(Wait(state));
    EXPECT_FALSE(state.fish[0].swims());
  }
  EXPECT_EQ(paid, (std::vector<Points>{50, 100, 200, 400, 0, 0}));
  std::set<uint32_t> ages;
  for (const auto& event : state.events.ring) ages.insert(event.Age(state.status));
  EXPECT_EQ(ages, (std::set<uint32_t>{0, 1, 2, 3}));
}

TEST(Fish, ComesBackFromHomeAfterAWarning) {
  State state = Scene({3, 12}, kRight);
  PutFish(state, 0, {5, 12}, kLeft, kResting);
  Wait(state);
  const Cell home = state.level.homes[0];
  int warnings = 0;
  int steps = 0;
  for (; !state.fish[0].swims(); ++steps) {
    warnings += Look<Game>(state).At(kFishDueChannel, home.x, home.y);
    Wait(state);
  }
  EXPECT_GE(steps, 20);
  EXPECT_EQ(warnings, kWarningSteps);
  EXPECT_EQ(state.fish[0].body.at, home);
}

TEST(Fish, NeverPassesThroughThePlayer) {
  for (const int16_t stage : {1, kMaxStage}) {
    for (int8_t x = 8; x <= 11; ++x) {
      for (const uint8_t progress : {kResting, kReady}) {
        State state = Scene({7, 15}, kRight);
        state.status.stage = stage;
        PutFish(state, 0, {x, 15}, kLeft, progress);
        Wait(state, 3);
        EXPECT_EQ(state.status.lives, 2);
      }
    }
  }
}

// How often the second fish turns west at (3, 15), straight at a player in the corner.
int DirectApproaches(bool other_is_ahead) {
  int direct = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    State state = Scene({0, 15}, kLeft, seed);
    if (other_is_ahead) PutFish(state, 0, {2, 15}, kLeft, kResting);
    PutFish(state, 1, {3, 15}, kLeft, kReady);
    Wait(state);
    direct += state.fish[1].body.heading == kLeft;
  }
  return direct;
}

TEST(Fish, AloneTakesTheShortestPathButSometimesStrays) {
  EXPECT_GT(DirectApproaches(false), kSeeds * 85 / 100);
  EXPECT_LT(DirectApproaches(false), kSeeds);
}

TEST(Fish, GoesRoundWhenTheOtherHasTheNearSide) {
  EXPECT_LT(DirectApproaches(true), kSeeds * 15 / 100);
}

TEST(Fish, GainsSpeedWithTimeAndStagesAndLosesItWithALife) {
  const auto cells_swum = [](int16_t stage, int16_t clock) {
    State state = Scene({0, 0}, kLeft);
    state.status.stage = stage;
    state.clock = clock;
    PutFish(state, 0, {4, 12}, kRight, kResting);
    Wait(state, 4);
    return state.fish[0].body.at.x - 4;
  };
  EXPECT_EQ(cells_swum(1, 0), 2);
  EXPECT_EQ(cells_swum(8, 0), 4);
  EXPECT_EQ(cells_swum(1, 1000), 4);
  EXPECT_EQ(cells_swum(kMaxStage, kMaxClock), 6);

  State state = Scene({9, 15}, kLeft);
  state.clock = kMaxClock;
  PutFish(state, 0, {8, 15}, kRight, kResting);
  Wait(state);
  EXPECT_EQ(FishSpeed(state), kMinFishSpeed);
}

TEST(Intruder, ComesOnceAtHalfPaintedAndLeaves) {
  State state = Scene({1, 15}, kLeft);
  Roads rest = state.fresh;
  state.fresh.top.ForEach([&](Cell cell) {
    if (rest.Count() > state.roads / 2 + 1) rest.top.Remove(cell);
  });
  PaintAllBut(state, rest);
  State standing = state;
  standing.player = Mover::Placed({0, 0}, kLeft);
  Wait(standing);
  EXPECT_FALSE(standing.intruder.present());

  Wait(state);
  EXPECT_TRUE(state.intruder.present());
  state.intruder.steps_left = 1;
  Wait(state, 10);
  EXPECT_FALSE(state.intruder.present());
}

TEST(Intruder, LeavesTracksThatHoldUpTheStageAndPayNothing) {
  State state = Scene({0, 0}, kLeft);
  PaintAllBut(state, Only({{7, 15}}));
  PutIntruder(state, {8, 15}, kRight);
  Wait(state, 2 * kIntruderStepsPerCell);
  EXPECT_EQ(state.tracks, Only({{8, 15}, {9, 15}}));

  state.intruder.steps_left = 0;
  state.player = Mover::Placed({6, 15}, kRight);
  EXPECT_EQ(Wait(state, 2), kPaintPoints);
  EXPECT_EQ(state.status.stage, 1);
  EXPECT_EQ(Wait(state), 0);
  EXPECT_EQ(state.status.stage, 2);
}

TEST(Intruder, PaysOnceWhenTouchedOrRolledOver) {
  State state = Scene({9, 15}, kLeft);
  PutIntruder(state, {7, 15}, kRight);
  EXPECT_EQ(Wait(state, 3), 3 * kPaintPoints + kIntruderPoints);
  state = Scene({3, 12}, kRight);
  PutIntruder(state, {6, 12}, kLeft);
  EXPECT_EQ(Wait(state), 2 * kPaintPoints + kIntruderPoints);
}

TEST(Observation, ShowsLayersHeadingsAndThePush) {
  State state = Scene({3, 12}, kRight);
  PutFish(state, 0, {6, 12}, kDown, kResting);
  PutFish(state, 1, {9, 3}, kUp, kResting);
  Wait(state);
  const BitPlanes bits = Look<Game>(state);
  EXPECT_TRUE(bits.At(kPlayerChannel, 5, 12));
  EXPECT_TRUE(bits.At(kPlayerTailChannel, 4, 12));
  EXPECT_TRUE(bits.At(kRollingChannel, 6, 12));
  EXPECT_TRUE(bits.At(kRollerChannel, 9, 8));
  EXPECT_TRUE(bits.At(kFishUnderChannel, 6, 12));
  EXPECT_FALSE(bits.At(kFishChannel, 6, 12));
  EXPECT_TRUE(bits.At(kFishChannel, 9, 3));
  EXPECT_TRUE(bits.At(kFishTailChannel, 9, 4));
  EXPECT_TRUE(bits.At(kUnpaintedUnderChannel, 9, 3));
}

}  // namespace
}  // namespace gridcade::crush_roller
