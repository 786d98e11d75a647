#include "agents/scripted/experts/capture.h"

#include <gtest/gtest.h>

#include "agents/agent.h"
#include "agents/eval/conformance.h"
#include "agents/eval/tournament.h"
#include "envs/core/snapshot.h"
#include "tests/support/batches.h"

namespace gridcade::capture {
namespace {

[[maybe_unused]] const bool kHasBots = (OfferBots(), true);

TEST(Capture, PassesTheChecksThatUsersRun) {
  for (const auto& [claim, fault] : CheckConformance(FindGame("capture"))) {
    EXPECT_EQ(fault, "") << claim;
  }
}

// Moves each opponent that the seat can't see to another corridor that it can't see.
State WithUnseenMoved(State state, Rng& rng) {
  const int first = kTeamSize * (1 - TeamOf(state.seats.own));
  for (int i = 0; i < kTeamSize; ++i) {
    if (View(state).opponents[i].is_seen) continue;
    Mover& body = state.player(first + i).body;
    do {
      body = Mover::Placed(
          {static_cast<int8_t>(rng.Below(kWidth)), static_cast<int8_t>(rng.Below(kHeight))},
          maze::kUp);
    } while (state.maze.ExitsOf(body.at) == 0 || View(state).opponents[i].is_seen);
  }
  return state;
}

TEST(Capture, NeitherScriptedTeamKnowsWhereAnUnseenOpponentIs) {
  testing::Rig rig("capture", 16);
  Agent agent("expert:epsilon=0.1", rig.engine, 0);
  std::vector<Action> actions(16);
  Rng rng(0);
  rig.Reset(0);
  for (int step = 0; step < 400; ++step) {
    for (int slot = 0; slot < 16; ++slot) {
      const State& state = StateAt<Game>(rig.engine.state(slot));
      ASSERT_NO_THROW(CheckState(rig.engine.entry(), &state));
      const State other = WithUnseenMoved(state, rng);
      ASSERT_EQ(Expert(state), Expert(other));
      ASSERT_EQ(Greedy(state), Greedy(other));
    }
    agent.Act(actions);
    rig.Step(actions);
  }
}

Pairing Meet(const char* first, const char* second, int64_t episodes = 50) {
  const std::vector<Entrant> entrants = {{first, {}, AgentNamed(first)},
                                         {second, {}, AgentNamed(second)}};
  return PlayPairing({.game = "capture", .episodes = episodes}, entrants, 0, 1);
}

TEST(Capture, TheExpertBeatsGreedyWhichBeatsRandom) {
  EXPECT_GE(OutcomesOf(Meet("expert", "greedy"))[0].matches, 85);
  EXPECT_EQ(OutcomesOf(Meet("random", "greedy", 10))[2].matches, 20);
}

TEST(Capture, UnderAQuarterOfTheExpertsOwnMatchesAreDrawn) {
  EXPECT_LT(OutcomesOf(Meet("expert", "expert"))[1].matches, 25);
}

// The expert plays a team that stands still, up to `steps_left` before its win.
void PlayUntilAboutToWin(testing::Rig& rig, uint64_t seed, int steps_left) {
  Agent expert("expert", rig.engine, 0);
  std::vector<Action> actions(rig.engine.num_envs());
  std::vector<std::string> snapshots;
  for (rig.Reset(seed); !rig.engine.ended(0); rig.Step(actions)) {
    snapshots.push_back(rig.engine.Save(0));
    expert.Act(actions);
  }
  ASSERT_LT(rig.engine.status(0).steps, kMatchSteps);
  rig.engine.Load(std::array<std::string_view, 1>{snapshots.end()[-steps_left]}, std::array{0});
}

TEST(Capture, AnAgentThatLooksAheadTakesAWinThatIsOneStepAway) {
  for (const char* name : {"planner", "search"}) {
    for (uint64_t seed = 0; seed < 5; ++seed) {
      testing::Rig rig("capture", 2, {{"opponent", "noop"}});
      PlayUntilAboutToWin(rig, seed, 1);
      std::vector<Action> actions(2);
      Agent(name, rig.engine, 0).Act(actions);
      rig.Step(actions);
      EXPECT_TRUE(rig.engine.ended(0)) << name << ", seed " << seed;
    }
  }
}

TEST(Capture, TheSearchBeatsGreedyAsItsPolicyDoes) {
  EXPECT_GE(OutcomesOf(Meet("search", "greedy", 4))[0].matches, 6);
}

TEST(Capture, ThePotentialThatASearchAddsIsThatOfTheShapedReward) {
  testing::Rig rig("capture", 4, {{"reward", "shaped"}});
  const Engine& engine = rig.engine;
  const auto worth = [&] {
    return engine.status(3).score * kPotentialParts +
           engine.entry().match.potential(engine.state(3));
  };
  Agent agent("greedy", rig.engine, 0);
  std::vector<Action> actions(4);
  for (rig.Reset(0); !engine.ended(0);) {
    const int64_t before = worth();
    agent.Act(actions);
    rig.Step(actions);
    ASSERT_EQ(rig.buffers.outputs().reward[3] * kPotentialParts, worth() - before);
  }
}

Pairing WithScores(int first, int second, int wins, int draws, int losses) {
  Pairing pairing = {first, second};
  for (int match = 0; match < wins + draws + losses; ++match) {
    pairing.by_side[match % 2].push_back({.score = match < wins           ? 3
                                                   : match < wins + draws ? 0
                                                                          : -1});
  }
  return pairing;
}

TEST(Tournament, AnIntervalCountsTheTwoSidesOfAMazeOnce) {
  const auto [wins, draws, losses] = OutcomesOf(WithScores(0, 1, 100, 0, 100));
  EXPECT_NEAR(wins.ci95[0], 0.4038, 1e-4);  // Wilson's for 50 of 100.
  EXPECT_NEAR(draws.ci95[1], 0.0370, 1e-4);
  EXPECT_EQ(losses.matches, 100);
}

TEST(Tournament, TenToOneOddsAre400Points) {
  const std::vector ratings = RatingsOf(std::array{WithScores(0, 1, 1999, 1, 199 + 1)}, 2);
  EXPECT_NEAR(ratings[0] - ratings[1], 400, 2);
  EXPECT_NEAR(ratings[0] + ratings[1], 3000, 1e-6);
}

}  // namespace
}  // namespace gridcade::capture
