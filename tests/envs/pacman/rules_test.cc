#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

#include "envs/pacman/ghosts.h"
#include "envs/pacman/pacman.h"
#include "tests/support/states.h"

namespace gridcade::pacman {
namespace {

using testing::Look;

State Start(uint64_t seed = 0, const testing::GivenOptions& options = {},
            std::string_view level = {}) {
  return testing::Start<Game>(seed, options, level);
}

// The built-in maze with the player at `cell`, and the ghosts kept at home for a long time.
State Scene(Cell cell, Direction heading = maze::kLeft, uint64_t seed = 0, int stage = 1) {
  State state = Start(seed, {{"start_stage", stage}});
  state.player = Mover::Placed(cell, heading);
  for (Ghost& ghost : state.ghosts) ghost.wait = kMaxWaitSteps;
  return state;
}

// The ghost is about to move on in the direction in which it came.
Ghost& Put(State& state, Role role, Cell cell, Direction heading, Mode mode = Mode::kHunting) {
  if (mode == Mode::kFrightened) state.fright_steps = kMaxFrightSteps;
  return state.ghosts[role] = {Mover::Placed(cell, heading), heading, mode, kCellParts - 1};
}

Points Play(State& state, Action action = kNoop, int steps = 1) {
  Points points = 0;
  for (int step = 0; step < steps; ++step) {
    points += Advance<Game>(state, action);
    testing::CheckState<Game>(state);
  }
  return points;
}

// Eats plain dots in reading order, sparing one cell, until `count` are left.
void LeaveDots(State& state, int count, Cell spared) {
  Cells plain = state.dots;
  plain.Remove(spared);
  for (const Cell cell : state.level.energizers) plain.Remove(cell);
  plain.ForEach([&](Cell cell) {
    if (state.dots_left == count) return;
    state.dots.Remove(cell);
    --state.dots_left;
  });
}

constexpr Cell kRefuge = {0, 23};  // A corner in which a player heading west stands still.

TEST(Player, StartsAt10And18HeadingWestInAMazeOf21By24) {
  for (const uint64_t seed : {0, 1}) {
    State state = Start(seed);
    EXPECT_EQ(Game::FieldOf(state).width, 21);
    EXPECT_EQ(Game::FieldOf(state).height, 24);
    EXPECT_EQ(state.player.at, (Cell{10, 18}));
    Play(state);
    EXPECT_EQ(state.player.at, (Cell{9, 18}));
    EXPECT_EQ(state.player.previous, (Cell{10, 18}));
  }
}

TEST(Player, MovesACellAStepUntilThereIsNoExit) {
  State state = Scene({10, 18});
  for (const int8_t x : {9, 8, 7, 6, 5, 4, 4, 4}) {
    Play(state);
    EXPECT_EQ(state.player.at, (Cell{x, 18}));
  }
}

TEST(Player, ATurnWithNoExitIsDroppedAndNotRemembered) {
  State state = Scene({10, 18});
  Play(state, kUp);
  EXPECT_EQ(state.player.at, (Cell{9, 18}));
  State turning = state;
  Play(state, kNoop);
  EXPECT_EQ(state.player.at, (Cell{8, 18}));
  Play(turning, kUp);
  EXPECT_EQ(turning.player.at, (Cell{9, 17}));
  Play(turning, kDown);
  EXPECT_EQ(turning.player.at, (Cell{9, 18}));
}

TEST(Player, CannotCrossBetweenCorridorsThatLieSideBySide) {
  State state = Start(0, {}, "┌───┐\n└───┘\nplayer 2,1");
  const BitPlanes bits = Look<Game>(state);
  EXPECT_TRUE(bits.At(kExitLeftChannel, 2, 0) && bits.At(kExitRightChannel, 2, 1));
  EXPECT_FALSE(bits.At(kExitDownChannel, 2, 0) || bits.At(kExitUpChannel, 2, 1));
  EXPECT_TRUE(bits.At(kExitDownChannel, 0, 0) && bits.At(kExitUpChannel, 0, 1));
  Play(state, kUp);
  EXPECT_EQ(state.player.at, (Cell{1, 1}));
}

TEST(Player, TheTunnelWraps) {
  State state = Scene({0, 10});
  EXPECT_TRUE(Game::FieldOf(state).wraps_x);
  EXPECT_FALSE(Game::FieldOf(state).wraps_y);
  Play(state);
  EXPECT_EQ(state.player.at, (Cell{20, 10}));
  Play(state, kRight);
  EXPECT_EQ(state.player.at, (Cell{0, 10}));
}

TEST(Dots, PayTenOnce) {
  State state = Scene({10, 18});
  EXPECT_EQ(Play(state, kLeft, 2), 20);
  EXPECT_EQ(Play(state, kRight, 2), 0);
}

TEST(Dots, TheLastStartsTheNextStage) {
  State state = Start(0, {}, "######\n#.P G#\n######");
  EXPECT_EQ(Play(state), 10);
  EXPECT_EQ(state.status.stage, 2);
  EXPECT_EQ(state.status.lives, 3);
  EXPECT_EQ(state.dots, state.level.dots);
  EXPECT_EQ(state.player.at, state.level.start);
}

TEST(Fruit, ComesTwiceAStageAndGoesAgain) {
  std::vector<int> came_at;
  const int all = Start().level.num_dots;
  for (int left = all; left > 5; --left) {
    State state = Scene({10, 18});
    LeaveDots(state, left, {9, 18});
    Play(state);
    if (state.fruit_steps == 0) continue;
    came_at.push_back(state.dots_left);
    state.player = Mover::Placed({9, 12}, maze::kLeft);  // The road round the house has no dots.
    Play(state, kNoop, kFruitSteps - 2);
    EXPECT_TRUE(Look<Game>(state).At(kFruitChannel, 10, 12));
    Play(state);
    EXPECT_FALSE(Look<Game>(state).At(kFruitChannel, 10, 12));
  }
  EXPECT_EQ(came_at, (std::vector{all * 7 / 10, all * 3 / 10}));
}

TEST(Fruit, PaysByStageAndOnlyOnce) {
  for (const auto& [stage, points] : {std::pair{1, 100}, {2, 300}, {13, 5000}, {99, 5000}}) {
    State state = Scene({11, 12}, maze::kLeft, 0, stage);
    state.fruit_steps = kFruitSteps;
    EXPECT_EQ(Play(state, kLeft, 2), points);
    EXPECT_EQ(Play(state, kRight, 2), 0);
  }
}

TEST(Contact, CostsALifeAndKeepsTheDotsEaten) {
  State state = Scene({10, 23});
  Put(state, kChaser, {8, 23}, maze::kRight);
  Play(state);
  EXPECT_EQ(state.status.lives, 2);
  EXPECT_EQ(state.player.at, state.level.start);
  EXPECT_EQ(state.ghosts[kChaser].mode, Mode::kWaiting);
  EXPECT_FALSE(state.dots.Has({9, 23}));
  EXPECT_EQ(state.events.ring[0].kind, EventKind::kDeath);
}

TEST(Contact, NobodyPassesThroughAtAnyGapOrSpeed) {
  for (const int stage : {1, 99}) {
    for (int8_t x = 1; x < 6; ++x) {
      State state = Scene({6, 23}, maze::kLeft, 0, stage);
      state.status.lives = 1;
      Put(state, kChaser, {x, 23}, maze::kRight);
      for (int step = 0; step < 3 && !state.status.over(); ++step) Play(state);
      EXPECT_TRUE(state.status.over()) << "stage " << stage << ", column " << int{x};
    }
  }
}

TEST(Energizer, PaysFiftyAndTurnsBackAndFrightensTheGhostsInTheMaze) {
  State state = Scene({0, 3}, maze::kUp);
  const Ghost& ghost = Put(state, kChaser, {15, 23}, maze::kLeft);
  EXPECT_EQ(Play(state), 50);
  EXPECT_EQ(ghost.body.at, (Cell{16, 23}));
  EXPECT_EQ(state.ghosts[kAmbusher].mode, Mode::kWaiting);
  EXPECT_FALSE(Look<Game>(state).At(kEnergizersChannel, 0, 2));
  EXPECT_TRUE(Look<Game>(state).At(kEnergizersChannel, 20, 2));
  Play(state, kNoop, kMaxFrightSteps - 2);
  EXPECT_EQ(ghost.mode, Mode::kFrightened);
  EXPECT_EQ(state.phase_steps, kPhaseSteps.front());
  Play(state);
  EXPECT_EQ(ghost.mode, Mode::kHunting);
}

TEST(Energizer, GhostsPayDoubleEachTimeUntilTheNextOne) {
  State state = Scene({8, 12}, maze::kRight);
  for (const Role role : {kChaser, kAmbusher, kFlanker, kShy}) {
    Put(state, role, {static_cast<int8_t>(state.player.at.x + 1), 12}, maze::kLeft,
        Mode::kFrightened);
    EXPECT_EQ(Play(state), 200 << role);
  }
  state.player = Mover::Placed({0, 3}, maze::kUp);
  Put(state, kChaser, {0, 2}, maze::kDown);
  EXPECT_EQ(Play(state), 50 + 200);
}

TEST(Energizer, AnEatenGhostGoesHomeHarmlessAndHuntsAgain) {
  State state = Scene({6, 23});
  const Ghost& ghost = Put(state, kChaser, {5, 23}, maze::kRight, Mode::kFrightened);
  std::vector<Mode> modes;
  for (int step = 0; step < 40 && ghost.mode != Mode::kHunting; ++step) {
    Play(state);
    if (modes.empty() || modes.back() != ghost.mode) modes.push_back(ghost.mode);
  }
  EXPECT_EQ(modes, (std::vector{Mode::kEaten, Mode::kWaiting, Mode::kLeaving, Mode::kHunting}));
  EXPECT_EQ(ghost.body.at, (Cell{10, 8}));
  EXPECT_EQ(state.status.lives, 3);
}

TEST(Ghosts, LeaveTheHouseOneByOneAndOnlyThoseAskedFor) {
  for (int seed = 0; seed < 200; ++seed) {
    const int count = seed % 2 == 0 ? 2 : 4;
    State state = Start(seed, {{"ghosts", count}});
    std::set<int64_t> steps;
    for (int step = 0; step < 35; ++step) {
      state.player.at = {0, 0};  // Out of their way.
      const State before = state;
      Play(state);
      for (int role = 0; role < kMaxGhosts; ++role) {
        if (state.ghosts[role].roams() && !before.ghosts[role].roams()) steps.insert(step);
      }
    }
    EXPECT_EQ(std::ssize(steps), count);
  }
}

TEST(Ghosts, EachHasItsOwnTarget) {
  State state = Scene({10, 18});
  Put(state, kChaser, {4, 15}, maze::kUp);
  Put(state, kShy, {10, 12}, maze::kLeft);
  EXPECT_EQ(TargetOf(state, kChaser), (Target{20, 0}));
  EXPECT_EQ(TargetOf(state, kAmbusher), (Target{0, 0}));
  EXPECT_EQ(TargetOf(state, kFlanker), (Target{20, 23}));
  state.phase = 1;
  EXPECT_EQ(TargetOf(state, kChaser), (Target{10, 18}));
  EXPECT_EQ(TargetOf(state, kAmbusher), (Target{6, 18}));
  EXPECT_EQ(TargetOf(state, kFlanker), (Target{12, 21}));
  EXPECT_EQ(TargetOf(state, kShy), (Target{0, 23}));
  Put(state, kShy, {2, 18}, maze::kUp);
  EXPECT_EQ(TargetOf(state, kShy), (Target{10, 18}));
}

TEST(Ghosts, TheNearestExitIsByStraightLineWithTiesUpLeftDownRight) {
  for (unsigned exits = 1; exits < 16; ++exits) {
    for (int x = -3; x <= 3; ++x) {
      for (int y = -3; y <= 3; ++y) {
        const auto distance = [&](Direction way) {
          const int dx = x - maze::StepX(way);
          const int dy = y - maze::StepY(way);
          return (exits >> way) & 1 ? dx * dx + dy * dy : 1000;
        };
        const std::array order = {maze::kUp, maze::kLeft, maze::kDown, maze::kRight};
        EXPECT_EQ(NearestExit(exits, {0, 0}, {x, y}), std::ranges::min(order, {}, distance));
      }
    }
  }
}

TEST(Ghosts, HuntersSometimesStrayAndFrightenedOnesAlwaysDoButNeitherReverses) {
  const auto choices = [](Mode mode) {
    std::array<int, 4> counts{};
    const State scene = Scene(kRefuge);
    for (int trial = 0; trial < 2400; ++trial) {
      State state = scene;
      state.rng = Rng(trial);
      Put(state, kChaser, {6, 2}, maze::kRight, mode);
      Advance<Game>(state, kNoop);
      ++counts[state.ghosts[kChaser].next];
    }
    EXPECT_EQ(counts[maze::kLeft], 0);
    return counts;
  };
  EXPECT_NEAR(choices(Mode::kHunting)[maze::kDown], 100, 40);
  EXPECT_NEAR(choices(Mode::kHunting)[maze::kRight], 2200, 60);
  EXPECT_NEAR(choices(Mode::kFrightened)[maze::kDown], 800, 100);
}

TEST(Ghosts, ScatterAndChaseAlternateAndEachChangeTurnsThemBack) {
  State state = Scene(kRefuge);
  std::vector<int> changes;
  for (int step = 1; step < 1000; ++step) {
    const Ghost& ghost = Put(state, kChaser, {15, 23}, maze::kLeft);
    for (const Role role : {kAmbusher, kFlanker, kShy}) state.ghosts[role].wait = kMaxWaitSteps;
    Advance<Game>(state, kNoop);
    if (ghost.next == maze::kRight) changes.push_back(step);
  }
  EXPECT_EQ(changes, (std::vector{52, 202, 254, 404, 442, 592, 630}));
  EXPECT_FALSE(state.scattering());
}

// Cells that the chaser covers in 32 steps, put back on `cell` before each.
int Pace(State state, Cell cell, Mode mode = Mode::kHunting) {
  int cells = 0;
  uint8_t progress = 0;
  for (int step = 0; step < 32; ++step) {
    Ghost& ghost = Put(state, kChaser, cell, maze::kLeft, mode);
    ghost.progress = progress;
    Play(state);
    cells += cell.x - ghost.body.at.x;
    progress = ghost.progress;
  }
  return cells;
}

TEST(Ghosts, AreSlowerThanThePlayerAtFirstAndFasterLater) {
  constexpr Cell kRoad = {17, 23};
  EXPECT_EQ(Pace(Scene(kRefuge), kRoad), 25);
  EXPECT_EQ(Pace(Scene(kRefuge, maze::kLeft, 0, 8), kRoad), 32);
  EXPECT_EQ(Pace(Scene(kRefuge, maze::kLeft, 0, 99), kRoad), 48);
  EXPECT_EQ(Pace(Scene(kRefuge), kRoad, Mode::kFrightened), 16);
  EXPECT_EQ(Pace(Scene(kRefuge), {19, 10}), 16) << "in the tunnel";
  State nearly_clear = Scene(kRefuge);
  LeaveDots(nearly_clear, 20, kRefuge);
  EXPECT_EQ(Pace(nearly_clear, kRoad), 27);
  EXPECT_LT(FrightSteps(5), FrightSteps(1));
}

TEST(Observation, ShowsWhoIsWhereAndWhereTheyGoNext) {
  State state = Scene({10, 18});
  Put(state, kChaser, {0, 10}, maze::kLeft);
  Put(state, kAmbusher, {4, 5}, maze::kDown, Mode::kFrightened);
  Put(state, kFlanker, {3, 23}, maze::kRight, Mode::kEaten);
  const BitPlanes bits = Look<Game>(state);
  const auto shown = [&](Channel channel) {
    Cells cells;
    std::ranges::copy(bits.plane(channel), cells.rows.begin());
    std::vector<Cell> list;
    cells.ForEach([&](Cell cell) { list.push_back(cell); });
    return list;
  };
  using List = std::vector<Cell>;
  EXPECT_EQ(shown(kPlayerChannel), (List{{10, 18}}));
  EXPECT_EQ(shown(kPlayerNextChannel), (List{{9, 18}}));
  EXPECT_EQ(shown(kGhostsChannel), (List{{0, 10}}));
  EXPECT_EQ(shown(kFrightenedChannel), (List{{4, 5}}));
  EXPECT_EQ(shown(kHarmlessChannel), (List{{10, 10}, {3, 23}}));
  EXPECT_EQ(shown(kGhostsNextChannel), (List{{4, 6}, {20, 10}}));
  EXPECT_EQ(shown(kEnergizersChannel), (List{{0, 2}, {20, 2}, {0, 16}, {20, 16}}));
  EXPECT_EQ(std::ssize(shown(kDotsChannel)), state.dots_left);
}

}  // namespace
}  // namespace gridcade::pacman
