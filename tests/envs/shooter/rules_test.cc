#include <gmock/gmock.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "envs/batch.h"
#include "envs/shooter/shooter.h"
#include "tests/support/states.h"

namespace gridcade::shooter {
namespace {

using namespace shmup;  // It has the names of actions.
using ::testing::UnorderedElementsAre;

// A new game with these rows around the ship 'A'. '<' and '>' are enemies, and 'v' is a bullet that
// flies down. The enemies go across in the next three steps.
State Scene(std::initializer_list<std::string_view> rows,
            const testing::GivenOptions& options = {}) {
  State state = testing::Start<Game>(0, options);
  const auto* ship_row = std::find_if(rows.begin(), rows.end(), [](std::string_view row) {
    return row.find('A') != std::string_view::npos;
  });
  Cell cell = {0, kStart.y - static_cast<int>(ship_row - rows.begin())};
  for (const std::string_view row : rows) {
    cell.x = static_cast<int8_t>(kStart.x - ship_row->find('A'));
    for (const char symbol : row) {
      if (symbol == '<') state.enemies.left.Add(cell);
      if (symbol == '>') state.enemies.right.Add(cell);
      if (symbol == 'v') state.bullets.Add(Mover::From(cell, 0, kCellUnits));
      ++cell.x;
    }
    ++cell.y;
  }
  return state;
}

Points Play(State& state, Action action, int steps = 1) {
  Points points = 0;
  for (int i = 0; i < steps; ++i) points += Advance<Game>(state, action);
  return points;
}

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

TEST(Ship, StartsCentredAtFourFifthsOfTheHeight) {
  EXPECT_THAT(Shown(testing::Start<Game>(), kShipChannel), UnorderedElementsAre(Cell(15, 16)));
}

TEST(Ship, MovesInEightDirectionsWhetherItFiresOrNot) {
  const std::vector<std::pair<Action, Cell>> moves = {
      {kNoop, {15, 16}},    {kUp, {15, 15}},       {kDown, {15, 17}},
      {kLeft, {14, 16}},    {kRight, {16, 16}},    {kUpLeft, {14, 15}},
      {kUpRight, {16, 15}}, {kDownLeft, {14, 17}}, {kDownRight, {16, 17}}};
  for (const auto& [move, cell] : moves) {
    for (const bool fire : {false, true}) {
      State state = Scene({"A"});
      Play(state, move + fire * kFire);
      EXPECT_EQ(state.ship.to, cell);
      EXPECT_EQ(state.shots.Each().size(), 3 * fire);
    }
  }
}

TEST(Ship, SlidesAlongEdgesAndStaysOutOfTheTopRow) {
  State state = Scene({"A"});
  state.ship.to = {1, 1};
  Play(state, kUpLeft, 2);
  EXPECT_EQ(state.ship.to, Cell(0, 1));
  state.ship.to = {27, 20};
  Play(state, kDownRight, 3);
  EXPECT_EQ(state.ship.to, Cell(29, 20));
}

TEST(Shots, AreThreeThatSpread) {
  State state = Scene({"A"});
  Play(state, kFire);
  Play(state, kNoop, 4);
  EXPECT_THAT(Shown(state, kShotsChannel),
              UnorderedElementsAre(Cell(14, 6), Cell(15, 6), Cell(16, 6)));
  EXPECT_THAT(Shown(state, kShotsNextChannel),
              UnorderedElementsAre(Cell(13, 4), Cell(15, 4), Cell(17, 4)));
}

TEST(Shots, LeaveEveryThirdStepAndAlwaysFindRoom) {
  State state = Scene({"A"});
  state.ship.to = {0, kHeight - 1};
  for (int step = 0; step < 30; ++step) {
    state.enemies = {};
    Play(state, kFire);
    const auto& spreads = state.shots.spreads;
    const auto is_new = [](const Spread& spread) { return spread.age == 1; };
    EXPECT_EQ(std::count_if(spreads.begin(), spreads.end(), is_new), step % 3 == 0) << step;
  }
}

TEST(Shots, AreDrawnInTheCellsThatThePlanesShow) {
  for (const int column : {0, 1, 15, 29}) {
    State state = Scene({"A"});
    state.ship.to = {column, kHeight - 1};
    for (int step = 0; step < 12; ++step) {
      state.enemies = {};
      Play(state, kFire);
      std::vector<Cell> drawn;
      for (const Mover shot : state.shots.Each()) {
        if (std::count(drawn.begin(), drawn.end(), shot.cell()) == 0) drawn.push_back(shot.cell());
      }
      EXPECT_THAT(Shown(state, kShotsChannel), ::testing::UnorderedElementsAreArray(drawn));
    }
  }
}

TEST(Kill, ScoresTenAndUsesUpOneShot) {
  State state = Scene({">.", ".A"});
  EXPECT_EQ(Play(state, kFire), 10);
  EXPECT_FALSE(state.enemies.Has({15, 15}));
  EXPECT_EQ(state.shots.Each().size(), 2);
}

TEST(Shots, SkipNoRowAtAnyHeightOrBeat) {
  for (int beat = 0; beat < kBeats; ++beat) {
    for (int y = 1; y < kStart.y - 1; ++y) {
      State state = Scene({"A"});
      state.clock = static_cast<uint8_t>(beat);
      state.enemies.left.rows[y] = state.enemies.right.rows[y] = FirstBits(kWidth);
      Play(state, kFire);
      while (state.status.score == 0 && !state.shots.Each().empty()) {
        state.bullets.Clear();
        Play(state, kNoop);
      }
      const Event<EventKind>& kill = state.events.ring[0];
      EXPECT_EQ(kill.kind, EventKind::kEnemyKilled);
      EXPECT_GE(kill.y, y);
    }
  }
}

TEST(Shots, HitAnEnemyThatSinksIntoTheirCell) {
  State state = Scene({"A"});
  Play(state, kFire);
  Play(state, kNoop, 2);
  state.enemies.left.Add({15, state.shots.spreads[0].row() - 1});
  EXPECT_EQ(Play(state, kNoop), 10);
}

TEST(Enemies, GoThreeAcrossAndOneDownAndTurnAtTheSides) {
  State state = Scene({"A"});
  state.enemies.right.Add({28, 5});
  state.enemies.left.Add({1, 7});
  Play(state, kNoop, 4);
  EXPECT_THAT(Shown(state, kEnemiesLeftChannel), ::testing::Contains(Cell(28, 6)));
  EXPECT_THAT(Shown(state, kEnemiesRightChannel), ::testing::Contains(Cell(1, 8)));
}

TEST(Enemies, FireAtTheShipAndHoldFireWhenTheListIsFull) {
  State state = Scene({"A"}, {{"start_stage", 9}});
  for (int y = 3; y < 9; ++y)
    state.enemies.left.rows[y] = state.enemies.right.rows[y] = FirstBits(kWidth);
  Play(state, kNoop, 5);
  EXPECT_TRUE(state.bullets.empty());
  Play(state, kNoop);
  EXPECT_EQ(state.bullets.size(), kMaxBullets);
  for (const Mover bullet : state.bullets) {
    EXPECT_LE(Distance(bullet.After(Distance(bullet.cell(), kStart)).cell(), kStart), 1);
  }
}

TEST(Stages, ComeWithTimeAndBringMoreEnemies) {
  const auto entries = [](int stage) {
    State state = Scene({"A"}, {{"start_stage", stage}});
    int count = 0;
    for (int step = 0; step < kStageSteps; ++step) {
      EXPECT_EQ(state.status.stage, stage);
      Play(state, kNoop);
      ForEachEnemy(state, [&](Glide, int) { ++count; });
      state.enemies = {};
    }
    EXPECT_EQ(state.status.stage, stage + 1);
    return count;
  };
  EXPECT_NEAR(entries(1), 30, 10);
  EXPECT_NEAR(entries(8), 120, 10);
}

TEST(Hit, EndsTheGame) {
  for (State state : {Scene({"v", "A"}), Scene({">A"}), Scene({"A<"})}) {
    Play(state, kNoop);
    EXPECT_TRUE(state.status.over());
  }
}

TEST(Hit, IsNotEscapedBySwappingCells) {
  State bullet = Scene({"v", "A"});
  Play(bullet, kUp);
  EXPECT_TRUE(bullet.status.over());
  State enemy = Scene({"A<"});
  Play(enemy, kRight);
  EXPECT_TRUE(enemy.status.over());
}

TEST(Hit, IsEscapedByASidestep) {
  State state = Scene({"v", "A"});
  Play(state, kLeft);
  EXPECT_FALSE(state.status.over());
}

TEST(DeadShip, CannotFire) {
  State state = Scene({">.", ".v", ".A"});
  EXPECT_EQ(Play(state, kFire), 0);
  EXPECT_TRUE(state.shots.Each().empty());
}

TEST(Shield, TakesOneHitAndClearsTheBullets) {
  State state = Scene({"v...", "...v", "...A"}, {{"shields", 1}});
  Play(state, kNoop);
  EXPECT_FALSE(state.status.over());
  EXPECT_TRUE(state.bullets.empty());
  state.enemies.left.Add(kStart + Cell(1, 0));
  Play(state, kNoop);
  EXPECT_TRUE(state.status.over());
}

TEST(NextLife, StartsOnAnEmptyFieldWithItsShields) {
  State state = Scene({"v.>", "...", "A.<"}, {{"lives", 2}, {"shields", 2}});
  state.shields = 0;
  Play(state, kRight);
  EXPECT_EQ(state.status.lives, 1);
  EXPECT_EQ(state.shields, 2);
  EXPECT_EQ(state.ship.to, kStart);
  EXPECT_TRUE(state.bullets.empty());
  EXPECT_TRUE(Shown(state, kEnemiesRightChannel).empty());
}

TEST(Restart, ClearsEverythingAndTheScore) {
  Batch batch = MakeBatch("shooter", 1);
  batch.Reset(0);
  const Eigen::Array<uint8_t, 1, Eigen::Dynamic> first = batch.observations();
  batch.actions().setConstant(kFire);
  while (!batch.terminated()[0] || batch.scores()[0] == 0) batch.Step();
  batch.Step();
  EXPECT_EQ(batch.scores()[0], 0);
  EXPECT_TRUE((batch.observations() == first).all());
}

TEST(Planes, ShowWhereBulletsWillBe) {
  State state = Scene({"A"});
  state.bullets.Add(AimedBullet({3, 2}, {9, 14}));
  const std::vector<Cell> next = Shown(state, kBulletsNextChannel);
  const std::vector<Cell> later = Shown(state, kBulletsLaterChannel);
  ASSERT_EQ(later.size(), 1);
  Play(state, kNoop);
  EXPECT_EQ(Shown(state, kBulletsChannel), next);
  Play(state, kNoop);
  EXPECT_EQ(Shown(state, kBulletsChannel), later);
}

TEST(Events, LastAsLongAsAnExplosionInTheBusiestPlay) {
  constexpr uint32_t kExplosionSteps = 4;
  State state = Scene({"A"}, {{"start_stage", kMaxStartStage}, {"shields", kMaxShields}});
  Rng rng(1);
  for (int step = 0; step < 5000; ++step) {
    state.shields = kMaxShields;
    state.enemies.left.rows[rng.Below(kHeight)] = FirstBits(kWidth);
    Play(state, kFire + rng.Below(kMoves));
    testing::CheckState<Game>(state);
    const auto& oldest = state.events.ring[state.events.next];
    ASSERT_TRUE(oldest.kind == EventKind::kNone || oldest.Age(state.status) >= kExplosionSteps);
  }
}

TEST(Collisions, NoEnemyEverSharesACellWithAShotEvenAsItEnters) {
  Rng rng(0);
  for (int seed = 0; seed < 200; ++seed) {
    State state = gridcade::testing::Start<Game>(seed);
    while (!state.status.over()) {
      const BitPlanes bits = gridcade::testing::Look<Game>(state);
      for (int y = 0; y < kHeight; ++y) {
        ASSERT_EQ(bits.plane(kShotsChannel)[y] &
                      (bits.plane(kEnemiesLeftChannel)[y] | bits.plane(kEnemiesRightChannel)[y]),
                  0)
            << seed << ", row " << y;
      }
      Advance<Game>(state, rng.Between(shmup::kFire, shmup::kFire + 8));
    }
  }
}

}  // namespace
}  // namespace gridcade::shooter
