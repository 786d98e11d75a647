#include "agents/scripted/experts/crush_roller.h"

#include <gtest/gtest.h>

#include <cstdio>

#include "envs/crush_roller/pursuit.h"

namespace gridcade::crush_roller {
namespace {

Action ExpertAction(const State& state) { return Expert(state); }

constexpr int kEpisodes = 20;
constexpr int kStepLimit = 10'000;

struct Totals {
  int64_t score = 0;
  int64_t steps = 0;
  int stages = 0;
  int first_stages = 0;
  int crushes = 0;
  int cut_off = 0;
};

Totals Play(const char* name, auto policy, bool generated = false) {
  const Level built_in = Game::ParseLevel(Game::BuiltInLevel());
  Totals totals;
  for (int seed = 0; seed < kEpisodes; ++seed) {
    auto state = BlankState<State>(seed, Game::kDescription.default_lives, 1);
    Game::Reset({}, generated ? Game::GenerateLevel(seed) : built_in, state);
    while (!state.status.over() && state.status.steps < kStepLimit) {
      Advance<Game>(state, policy(state));
      for (const auto& event : state.events.ring) {
        totals.crushes += event.kind == EventKind::kFishCrushed && event.Age(state.status) == 0;
      }
    }
    totals.score += state.status.score;
    totals.steps += state.status.steps;
    totals.stages += state.status.stage - 1;
    totals.first_stages += state.status.stage > 1;
    totals.cut_off += !state.status.over();
  }
  std::printf("%s: mean score %d in %d steps\n", name, static_cast<int>(totals.score / kEpisodes),
              static_cast<int>(totals.steps / kEpisodes));
  return totals;
}

const Totals& ExpertTotals() {
  static const Totals totals = Play("expert", ExpertAction);
  return totals;
}

// Heads for a cell by a shortest path, whatever is in the way.
Action Towards(const State& state, Cell cell) {
  const unsigned exits =
      ShortestExits(state.level, {state.player, state.level.ExitsFor(state.player)},
                    {Mover::Placed(cell, maze::kLeft), kAllExits});
  return exits != 0 && state.player.at != cell ? maze::ActionFor(FirstExit(exits)) : 0;
}

void ExpectNoUse(const Totals& attack) {
  EXPECT_LT(attack.score, ExpertTotals().score / 4);
  EXPECT_EQ(attack.cut_off, 0);
}

TEST(Expert, ClearsStagesUsesRollersAndDiesInTheEnd) {
  Rng rng(0);
  const Totals random = Play("random", [&](const State&) {
    return static_cast<Action>(rng.Below(maze::kActions.size()));
  });
  const Totals& expert = ExpertTotals();
  EXPECT_GE(expert.first_stages, kEpisodes * 9 / 10);
  EXPECT_GT(expert.score, 10 * random.score);
  EXPECT_GT(expert.crushes, expert.stages);
  EXPECT_EQ(expert.cut_off, 0);
}

TEST(Expert, PlaysGeneratedLevelsAboutAsWell) {
  const Totals generated = Play("expert on generated levels", ExpertAction, /*generated=*/true);
  EXPECT_GE(generated.first_stages, kEpisodes * 9 / 10);
  EXPECT_GT(generated.score, ExpertTotals().score * 3 / 4);
}

TEST(Expert, IgnoresTheRandomGenerator) {
  auto state = BlankState<State>(0, 1, 1);
  Game::Reset({}, Game::GenerateLevel(0), state);
  while (!state.status.over()) {
    State reseeded = state;
    reseeded.rng = Rng(state.status.steps);
    const Action action = Expert(state);
    ASSERT_EQ(Expert(reseeded), action);
    Advance<Game>(state, action);
  }
}

TEST(Attack, HidingIsNoUse) {
  ExpectNoUse(
      Play("hiding in a corner", [](const State& state) { return Towards(state, {0, 15}); }));
  ExpectNoUse(Play("hiding under a bridge", [](const State& state) {
    const bool there = state.player.at.x == 6 && state.player.at.y >= 11 && state.player.at.y <= 13;
    return there ? maze::ActionFor(state.player.at.y < 12 ? maze::kDown : maze::kUp)
                 : Towards(state, {6, 13});
  }));
}

TEST(Attack, PushingARollerToAndFroIsNoUse) {
  ExpectNoUse(Play("pushing to and fro", [](const State& state) {
    const Bridge& bridge = state.level.bridges[kEastWest];
    const bool at_west = state.rollers[kEastWest].at == bridge.first;
    const Cell end = at_west ? Slid(bridge.first, kEastWest, -1) : Slid(bridge.last, kEastWest, 1);
    return state.player.at != end ? Towards(state, end)
                                  : maze::ActionFor(at_west ? maze::kRight : maze::kLeft);
  }));
}

// Plays as the expert, but turns away from the last road, so as to stay among slow fish.
TEST(Attack, FarmingOneStageIsNoUse) {
  const Totals farming = Play("farming one stage", [](const State& state) {
    const auto clears = [&](Action action) {
      State after = state;
      do {
        Game::Step(after, action);
      } while (after.pushing && !after.status.over());
      return after.status.stage > state.status.stage;
    };
    Action action = Expert(state);
    for (const Direction direction : maze::kDirections) {
      if (clears(action)) action = maze::ActionFor(direction);
    }
    return action;
  });
  ExpectNoUse(farming);
}

}  // namespace
}  // namespace gridcade::crush_roller
