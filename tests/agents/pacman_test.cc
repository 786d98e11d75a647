#include "agents/scripted/experts/pacman.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <functional>

#include "envs/maze/flood.h"
#include "tests/support/states.h"

namespace gridcade::pacman {
namespace {

Action ExpertAction(const State& state) { return Expert(state); }

constexpr int kStepLimit = 10000;

using Policy = std::function<Action(const State&)>;

struct Trial {
  int episodes;
  int last_stage = kMaxStage;
  bool generated = false;
};

// Means over episodes.
struct Result {
  double score = 0;
  double cleared_first = 0;
  double cut_off = 0;
  double ghosts = 0;
  double energizers = 0;
};

Result Evaluate(const Policy& policy, const Trial& trial) {
  const Level built_in = Game::ParseLevel(Game::BuiltInLevel());
  const double share = 1.0 / trial.episodes;
  Result result;
  for (int seed = 0; seed < trial.episodes; ++seed) {
    auto state = BlankState<State>(seed, Game::kDescription.default_lives, 1);
    Game::Reset({kMaxGhosts}, trial.generated ? Game::GenerateLevel(seed) : built_in, state);
    const Status& status = state.status;
    while (!status.over() && status.steps < kStepLimit && status.stage <= trial.last_stage) {
      Advance<Game>(state, policy(state));
      if (status.steps % 16 == 0) testing::CheckState<Game>(state);
      for (const auto& event : state.events.ring) {
        if (event.Age(status) != 0) continue;
        result.ghosts += share * (event.kind == EventKind::kGhostEaten);
        result.energizers += share * (event.kind == EventKind::kEnergizerEaten);
      }
    }
    result.score += share * static_cast<double>(status.score);
    result.cleared_first += share * (status.stage > 1);
    result.cut_off += share * (status.steps == kStepLimit);
  }
  return result;
}

const Result& ExpertResult() {
  static const Result result = Evaluate(ExpertAction, {.episodes = 20});
  return result;
}

TEST(PacmanExpert, ScoresTenTimesRandomAndDiesInTheEnd) {
  Rng rng(0);
  const auto random = [&](const State&) { return static_cast<Action>(rng.Below(kActions.size())); };
  EXPECT_GT(ExpertResult().score, 10 * Evaluate(random, {.episodes = 100}).score);
  EXPECT_LT(ExpertResult().cut_off, 0.2);
}

TEST(PacmanExpert, LuresGhostsToEnergizers) {
  EXPECT_GT(ExpertResult().ghosts, 1.5 * ExpertResult().energizers);
}

TEST(PacmanExpert, ClearsTheFirstStageOfBuiltInAndGeneratedMazes) {
  for (const bool generated : {false, true}) {
    EXPECT_GT(Evaluate(ExpertAction, {40, 1, generated}).cleared_first, 0.9) << generated;
  }
}

TEST(PacmanAttacks, NoCellIsAHidingPlace) {
  const Maze maze = Game::ParseLevel(Game::BuiltInLevel()).maze;
  double best = 0;
  maze.Corridors().ForEach([&](Cell refuge) {
    // Stands still there if a wall lets it, and otherwise steps off and back.
    const auto hide = [&](const State& state) -> Action {
      maze::Flood flood(maze);
      for (flood.Start(flood.PlaceOf(refuge), maze::kAllExits);; flood.Grow()) {
        const maze::Cells near = flood.CellsAlong(maze::kNorthSouth);
        if (near.Has(state.player.at)) break;
        for (const maze::Direction way : maze::kDirections) {
          if (maze.HasExit(state.player.at, way) &&
              near.Has(maze.Neighbour(state.player.at, way))) {
            return maze::ActionFor(way);
          }
        }
      }
      return kNoop;
    };
    const Result result = Evaluate(hide, {.episodes = 2});
    EXPECT_EQ(result.cut_off, 0);
    best = std::max(best, result.score);
  });
  std::printf("hiding scores %.0f, the expert %.0f\n", best, ExpertResult().score);
  EXPECT_LT(best, ExpertResult().score / 4);
}

// Ghosts and fruit pay only as dots are eaten, so staying in a stage brings nothing more.
TEST(PacmanAttacks, FarmingTheEasiestStageLoses) {
  const auto farm = [](const State& state) {
    State pretence = state;  // This copy will lose its last dot.
    if (state.dots_left == 1) pretence.dots = {};
    return Expert(pretence);
  };
  const double score = Evaluate(farm, {.episodes = 20, .last_stage = 1}).score;
  std::printf("farming scores %.0f, the expert %.0f\n", score, ExpertResult().score);
  EXPECT_LT(score, ExpertResult().score / 4);
}

}  // namespace
}  // namespace gridcade::pacman
