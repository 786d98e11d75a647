#include <gmock/gmock.h>

#include <algorithm>
#include <vector>

#include "envs/twinbee/stage.h"
#include "envs/twinbee/twinbee.h"
#include "tests/support/states.h"

namespace gridcade::twinbee {
namespace {

using namespace shmup;  // It has the names of actions.
using ::testing::ElementsAre;
using ::testing::IsEmpty;

// A new game. The ship is at (8, 16).
State Scene(int options = 0) { return testing::Start<Game>(0, {{"start_options", options}}); }

State BossScene() {
  State state = Scene();
  state.clock = kApproachSteps;
  SendBoss(state);
  state.boss.body = Mover::From({8, kBossRow}, kBossUnits, 0);
  return state;
}

// Plays with the stage held up, so that nothing comes but what the test has put there.
Points Play(State& state, Action action, int steps = 1) {
  Points points = 0;
  for (int i = 0; i < steps; ++i) {
    if (!state.boss.present()) state.clock = 1;
    state.formation_wait = 1;
    points += Advance<Game>(state, action);
    testing::CheckState<Game>(state);
  }
  return points;
}

// Plays with the bullets taken away before each step.
Points PlayUnharmed(State& state, Action action, int steps) {
  Points points = 0;
  for (int i = 0; i < steps; ++i) {
    state.bullets.Clear();
    points += Play(state, action);
  }
  return points;
}

// An enemy that flies straight down, half a cell a step. The first step takes it to the next row.
void AddEnemy(State& state, Cell cell, uint8_t formation = 0) {
  state.formations[formation].pattern = Pattern::kEchelon;
  Enemy enemy = {.body = Mover::From(cell, 0, 0), .formation = formation};
  SetCourse(enemy, state.formations[formation]);
  state.enemies.Add(enemy);
}

void AddBell(State& state, Cell cell, Colour colour = Colour::kYellow) {
  state.bells.Add({.body = Mover::From(cell, 0, 0),
                   .hits = static_cast<uint8_t>(static_cast<int>(colour) * kHitsPerColour)});
}

Points Catch(State& state, Colour colour) {
  AddBell(state, state.ship(), colour);
  return Play(state, kNoop);
}

void Strike(State& state) {
  state.bullets.Add(Mover::From(state.ship() + Cell(0, -1), 0, kCellUnits));
  Play(state, kNoop);
}

// The cells come in reading order.
std::vector<Cell> Shown(const State& state, Channel channel) {
  const BitPlanes bits = testing::Look<Game>(state);
  std::vector<Cell> cells;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      if (bits.At(channel, x, y)) cells.emplace_back(x, y);
    }
  }
  return cells;
}

TEST(Ship, MovesOneCellAStepOnEachAxis) {
  State state = Scene();
  Play(state, kUpLeft, 3);
  Play(state, kRight + kFire);
  Play(state, kBomb);
  EXPECT_THAT(Shown(state, kShipChannel), ElementsAre(Cell(6, 13)));
}

TEST(Options, AreWhereAPlainListOfPastPositionsSays) {
  Rng rng(7);
  State state = Scene(4);
  std::vector<Cell> path(9, kStart);
  int still = 0;
  int pressing = 0;
  for (int leg = 0; leg < 600; ++leg) {
    const auto action = static_cast<Action>(rng.Below(kActions.size()));
    for (int steps = rng.Between(1, 12); steps > 0; --steps) {
      const Cell wanted = path.back() + DirectionOf(action);
      still += wanted == path.back();
      path.emplace_back(std::clamp<int>(wanted.x, 0, 15), std::clamp<int>(wanted.y, 1, 19));
      pressing += wanted != path.back();
      Play(state, action);

      const BitPlanes bits = testing::Look<Game>(state);
      const auto ago = [&](int count) { return path[path.size() - 1 - count]; };
      ASSERT_EQ(state.ship(), ago(0));
      for (int k = 1; k <= 4; ++k) {
        ASSERT_EQ(state.history.Option(k).to, ago(2 * k));
        ASSERT_EQ(state.history.Option(k).from, ago(2 * k + 1));
        ASSERT_TRUE(bits.At(kOptionsChannel, ago(2 * k).x, ago(2 * k).y));
        ASSERT_TRUE(bits.At(kTrailChannel, ago(2 * k - 1).x, ago(2 * k - 1).y));
      }
    }
  }
  EXPECT_GT(still, 100);
  EXPECT_GT(pressing, 100);
}

TEST(Options, StartOnTheShipAndGatherOnItWhenItStandsStill) {
  State state = testing::Start<Game>();
  EXPECT_THAT(Shown(state, kOptionsChannel), ElementsAre(kStart));
  Play(state, kUp, 9);
  EXPECT_THAT(Shown(state, kOptionsChannel),
              ElementsAre(Cell(8, 9), Cell(8, 11), Cell(8, 13), Cell(8, 15)));
  Play(state, kNoop, 7);
  EXPECT_THAT(Shown(state, kOptionsChannel), ElementsAre(Cell(8, 7), Cell(8, 8)));
  Play(state, kNoop);
  EXPECT_THAT(Shown(state, kOptionsChannel), ElementsAre(Cell(8, 7)));
}

TEST(Options, FireWithTheShip) {
  for (int options = 0; options <= kMaxOptions; ++options) {
    State state = Scene(options);
    Play(state, kLeft, 7);
    Play(state, kLeft + kFire);
    std::vector<Cell> expected;
    for (int k = 0; k <= options; ++k) expected.emplace_back(2 * k, 14);
    EXPECT_EQ(Shown(state, kShotsChannel), expected);
  }
}

TEST(Options, CannotBeHurt) {
  State state = Scene(4);
  Play(state, kLeft, 4);
  AddEnemy(state, {8, 15});
  state.bullets.Add(Mover::From({7, 15}, 0, kCellUnits));
  Play(state, kLeft);
  EXPECT_EQ(state.options, 4);
  EXPECT_EQ(state.status.lives, 3);
}

TEST(Shots, LeaveEveryThirdStep) {
  State state = Scene();
  Play(state, kFire, 7);
  EXPECT_THAT(Shown(state, kShotsChannel), ElementsAre(Cell(8, 2), Cell(8, 8), Cell(8, 14)));
}

TEST(Shots, SkipNoEnemyAtAnyHeight) {
  for (int y = 0; y < 14; ++y) {
    for (int wait = 0; wait < 2; ++wait) {
      State state = Scene();
      AddEnemy(state, {8, y});
      Play(state, kNoop, wait);
      const Points first = PlayUnharmed(state, kFire, 1);
      EXPECT_EQ(first + PlayUnharmed(state, kNoop, 8), 100) << y;
    }
  }
}

TEST(Shots, StopAtTheNearestThing) {
  State state = Scene();
  AddEnemy(state, {8, 13});
  AddBell(state, {8, 15});
  EXPECT_EQ(Play(state, kFire), 0);
  EXPECT_EQ(state.bells[0].hits, 1);
  EXPECT_THAT(Shown(state, kShotsChannel), IsEmpty());
}

TEST(Formation, PaysABonusOnlyForAllFive) {
  for (const bool whole : {true, false}) {
    State state = Scene();
    for (int i = 0; i < 5; ++i) AddEnemy(state, {8, 2 * i}, !whole && i == 0);
    EXPECT_EQ(PlayUnharmed(state, kFire, 18), whole ? 1000 : 500);
  }
}

TEST(Formation, EntersInFileAndLeavesBeforeItsPlaceIsReused) {
  for (int pattern = 0; pattern < static_cast<int>(Pattern::kCount); ++pattern) {
    const Path& path = kPaths[pattern];
    for (int place = 2 * path.first_column; place <= 2 * path.last_column + 1; ++place) {
      State state = Scene();
      state.formations[0] = {static_cast<Pattern>(pattern), place % 2 == 1,
                             static_cast<uint8_t>(place / 2), kFormationSize};
      for (int i = 0; i < kFormationSize; ++i) SendMember(state);
      ASSERT_EQ(state.enemies.size(), 5);
      for (Enemy enemy : state.enemies) {
        while (Contains(kField, enemy.body) && enemy.age < kMaxFlightSteps) {
          enemy.body = enemy.course().After(1);
          Steer(enemy, state.formations[0]);
        }
        EXPECT_GT(enemy.age, 15) << pattern << ", " << place;
        EXPECT_LT(enemy.age, kMaxFlightSteps) << pattern << ", " << place;
      }
    }
  }
}

TEST(Formation, LosesAMemberThatFindsTheListFull) {
  State state = Scene();
  while (!state.enemies.full()) AddEnemy(state, {0, 5}, 1);
  state.formations[0].waiting = 1;
  SendMember(state);
  EXPECT_EQ(state.formations[0].waiting, 0);
  for (const Enemy& enemy : state.enemies) EXPECT_EQ(enemy.formation, 1);
}

TEST(Turret, IgnoresShotsAndFallsToABomb) {
  State state = Scene();
  state.turrets.Add({8, 10});
  state.turrets.Add({10, 10});
  EXPECT_EQ(PlayUnharmed(state, kFire, 4), 0);
  PlayUnharmed(state, kBomb, 1);
  EXPECT_THAT(Shown(state, kBombChannel), ElementsAre(Cell(8, 12)));
  EXPECT_EQ(PlayUnharmed(state, kBomb, 3), 0);
  EXPECT_EQ(PlayUnharmed(state, kBomb, 1), 300);
  EXPECT_THAT(Shown(state, kTurretsChannel), ElementsAre(Cell(10, 12)));
}

TEST(Turret, FiresAtTheShip) {
  State state = Scene();
  for (int step = 0; step < 1000 && state.status.lives == 3; ++step) {
    state.turrets.Clear();
    state.turrets.Add({2, 6});
    Play(state, kNoop);
  }
  EXPECT_EQ(state.status.lives, 2);
}

TEST(Cloud, FreesABellThatRisesAndThenFalls) {
  State state = Scene();
  state.clouds.Add({9, 14});
  Play(state, kFire);
  EXPECT_THAT(Shown(state, kCloudsChannel), IsEmpty());
  EXPECT_THAT(Shown(state, kBellsRisingChannel), ElementsAre(Cell(9, 14)));
  Play(state, kNoop, 3);
  EXPECT_THAT(Shown(state, kYellowBellsChannel), ElementsAre(Cell(9, 11)));
  Play(state, kNoop, 8);
  EXPECT_THAT(Shown(state, kYellowBellsChannel), ElementsAre(Cell(9, 14)));
}

TEST(Cloud, BurstsEmptyWhileThreeBellsAreOut) {
  State state = Scene();
  for (int x = 0; x < kMaxBells; ++x) AddBell(state, {x, 3});
  state.clouds.Add({9, 14});
  Play(state, kFire);
  EXPECT_TRUE(state.clouds.empty());
  EXPECT_THAT(Shown(state, kYellowBellsChannel), ElementsAre(Cell(0, 3), Cell(1, 3), Cell(2, 3)));
}

TEST(Bell, ChangesColourAtEveryThirdHitAndPaysNothingForHits) {
  State state = Scene();
  AddBell(state, {8, 9});
  for (int hits = 1; hits <= 13; ++hits) {
    state.shots.Add(state.bells[0].body.cell() + Cell(0, 1));
    EXPECT_EQ(Play(state, kNoop), 0);
    const Cell cell = state.bells[0].body.cell();
    EXPECT_GE(cell.y, kShipTopRow);
    EXPECT_THAT(Shown(state, static_cast<Channel>(kYellowBellsChannel + hits / 3 % 4)),
                ElementsAre(cell));
    EXPECT_EQ(Shown(state, kBellsTurningChannel).size(), hits % 3 == 2);
    EXPECT_THAT(Shown(state, kBellsRisingChannel), ElementsAre(cell));
    Play(state, kNoop, kBumpSteps);
  }
}

TEST(Bell, PaysAChainThatADroppedBellResets) {
  State state = Scene();
  for (const Points points : {500, 1000, 2500, 5000, 10000, 10000}) {
    EXPECT_EQ(Catch(state, Colour::kYellow), points);
  }
  AddBell(state, {0, kHeight - 1});
  Play(state, kNoop, 2);
  EXPECT_EQ(Catch(state, Colour::kYellow), 500);
}

TEST(Bell, GivesTheTwinGun) {
  State state = Scene();
  EXPECT_EQ(Catch(state, Colour::kWhite), 0);
  Play(state, kFire);
  EXPECT_THAT(Shown(state, kShotsChannel), ElementsAre(Cell(7, 14), Cell(8, 14), Cell(9, 14)));
}

TEST(Bell, GivesAnOptionUpToFour) {
  State state = Scene(3);
  for (int i = 0; i < 2; ++i) {
    Catch(state, Colour::kGreen);
    EXPECT_EQ(state.options, 4);
  }
}

TEST(Bell, GivesAShieldThatTakesOneHit) {
  State state = Scene();
  Catch(state, Colour::kRed);
  Strike(state);
  EXPECT_EQ(state.status.lives, 3);
  Strike(state);
  EXPECT_EQ(state.status.lives, 2);
}

TEST(Death, TakesOneOptionAndTheOtherPowerUps) {
  State state = Scene(4);
  Catch(state, Colour::kWhite);
  Catch(state, Colour::kYellow);
  Play(state, kLeft, 5);
  AddEnemy(state, {8, 14});
  Strike(state);
  EXPECT_EQ(state.options, 3);
  EXPECT_FALSE(state.twin_gun);
  EXPECT_EQ(state.chain, 0);
  EXPECT_TRUE(state.enemies.empty());
  EXPECT_THAT(Shown(state, kOptionsChannel), ElementsAre(kStart));
  Strike(state);
  EXPECT_FALSE(state.status.over());
  Strike(state);
  EXPECT_TRUE(state.status.over());
}

TEST(Death, IsNotEscapedBySwappingCellsWithAnEnemy) {
  State state = Scene();
  AddEnemy(state, {8, 15});
  Play(state, kUp);
  EXPECT_EQ(state.status.lives, 2);
}

TEST(Boss, ComesAfterTheApproachAndNothingComesWithIt) {
  State state = Scene();
  for (int step = 0; step < kApproachSteps + 100; ++step) {
    ASSERT_EQ(state.boss.present(), step >= kApproachSteps);
    state.shield = true;
    Advance<Game>(state, kNoop);
  }
  EXPECT_TRUE(state.enemies.empty() && state.clouds.empty() && state.turrets.empty());
}

TEST(Boss, SweepsTheFieldWhereThePlanesSay) {
  State state = BossScene();
  std::vector<int> columns;
  for (int step = 0; step < 60; ++step) {
    const std::vector<Cell> next = Shown(state, kEnemiesNextChannel);
    PlayUnharmed(state, kNoop, 1);
    ASSERT_EQ(next.size(), 15);
    ASSERT_EQ(Shown(state, kBossChannel), next);
    for (const Cell cell : next) columns.push_back(cell.x);
  }
  EXPECT_THAT(columns, ::testing::IsSupersetOf({0, 15}));
}

TEST(Boss, PaysForEachHitAndEndsTheStage) {
  State state = BossScene();
  state.boss.health = 2;
  state.shots.Add({8, 5});
  EXPECT_EQ(Play(state, kNoop), 10);
  state.shots.AddSpan({8, 5}, 1);
  EXPECT_EQ(Play(state, kNoop), 5010);
  EXPECT_EQ(state.status.stage, 2);
  EXPECT_THAT(Shown(state, kBossChannel), IsEmpty());
}

TEST(Boss, TakesALifeWhenItsFuseRunsOutShieldOrNot) {
  State state = BossScene();
  state.shield = true;
  PlayUnharmed(state, kNoop, kFuseSteps - 1);
  EXPECT_EQ(state.status.lives, 3);
  PlayUnharmed(state, kNoop, 1);
  EXPECT_EQ(state.status.lives, 2);
  EXPECT_EQ(state.boss.fuse, kFuseSteps);
}

TEST(Boss, CrushesAShipThatTouchesIt) {
  State state = BossScene();
  state.shield = true;
  state.history.Push({8, kBossRow + 1});
  Play(state, kUp);
  EXPECT_EQ(state.status.lives, 2);
}

TEST(Collisions, NoEnemyEverSharesACellWithAShotEvenAsItEnters) {
  Rng rng(0);
  for (int seed = 0; seed < 200; ++seed) {
    State state = gridcade::testing::Start<Game>(seed);
    while (!state.status.over()) {
      const BitPlanes bits = gridcade::testing::Look<Game>(state);
      for (int y = 0; y < kHeight; ++y) {
        ASSERT_EQ(bits.plane(kShotsChannel)[y] & bits.plane(kEnemiesChannel)[y], 0)
            << seed << ", row " << y;
      }
      Advance<Game>(state, rng.Between(shmup::kFire, shmup::kFire + 8));
    }
  }
}

}  // namespace
}  // namespace gridcade::twinbee
