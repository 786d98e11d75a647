// Every game is worth learning: skill pays, and no shortcut does. tools/attack.py is the full run.
#include <gtest/gtest.h>

#include <algorithm>

#include "agents/agent.h"
#include "agents/eval/statistics.h"
#include "agents/replay.h"
#include "envs/base/text.h"
#include "tests/support/batches.h"

namespace gridcade::testing {
namespace {

class Baselines : public EveryGame {
 protected:
  static std::vector<Episode> Play(const std::string& agent, int episodes, Options options = {}) {
    return Evaluate({name(), std::move(options), episodes}, AgentNamed(agent));
  }

  static const std::vector<Episode>& ExpertEpisodes() {
    static std::map<std::string, std::vector<Episode>> played;
    if (!played.contains(name())) played[name()] = Play("expert", 20);
    return played[name()];
  }
  static double ExpertMean() { return MeanScore(ExpertEpisodes()); }
  static double RandomMean() { return MeanScore(Play("random", 200)); }
};

TEST_P(Baselines, TheExpertClearsAStageScoresTenTimesRandomAndDiesInTheEnd) {
  const std::vector<Episode>& episodes = ExpertEpisodes();
  EXPECT_GE(std::ranges::count_if(episodes, [](auto& one) { return one.stages_cleared > 0; }), 18);
  EXPECT_GT(ExpertMean(), 10 * RandomMean());
  EXPECT_LT(Summarise(episodes).truncated_share, 0.5);
}

TEST_P(Baselines, EpsilonMakesTheExpertWorse) {
  EXPECT_LT(MeanScore(Play("expert:epsilon=0.5", 10)), ExpertMean() / 2);
}

TEST_P(Baselines, ThePlannerScoresThreeTimesRandom) {
  EXPECT_GT(MeanScore(Play("planner", 4, {{"max_episode_steps", "1000"}})), 3 * RandomMean());
}

TEST_P(Baselines, NoCycleOfOneOrTwoActionsReachesAQuarterOfTheExpert) {
  for (int first = 0; first < game().num_actions(); ++first) {
    for (int second = first; second < game().num_actions(); ++second) {
      const std::vector<Episode> episodes = Play(Concat("cycle:", first, ',', second), 10);
      EXPECT_LT(MeanScore(episodes), ExpertMean() / 4) << first << ',' << second;
      EXPECT_LT(std::ranges::count(episodes, 1, &Episode::truncated), 5) << first << ',' << second;
    }
  }
}

TEST_P(Baselines, TheExpertsActionsFailOnOtherSeeds) {
  Playthrough original(name(), {{"max_episode_steps", "10000"}}, 0);
  Agent expert("expert", original.engine());
  std::string cycle = "cycle:";
  for (Action action = 0; !original.engine().ended(0); original.Step(action)) {
    expert.Act({&action, 1});
    cycle += Concat(int{action}, ',');
  }
  EXPECT_LT(MeanScore(Play(cycle + "0", 50)), ExpertMean() / 4);
}

TEST_P(Baselines, NoAgentSeesTheFuture) {
  for (const char* spec : {"expert", "planner"}) {
    Rig rig(name(), 2);
    rig.Reset(0);
    Agent agent(spec, rig.engine);
    for (uint64_t step = 0; step < 150; ++step) {
      // The slots differ only in the game's random draws to come.
      rig.engine.Copy(std::array{0}, std::array{1}, {step});
      agent.StartEpisode(0, step);
      agent.StartEpisode(1, step);
      std::array<Action, 2> actions{};
      agent.Act(actions);
      ASSERT_EQ(actions[0], actions[1]) << spec << ", step " << step;
      rig.Step(actions);
    }
  }
}

TEST_P(Baselines, EveryChannelAndGaugeCarriesInformation) {
  Options options = {{"start_stage", "2"}};
  if (entry().has_levels()) options["levels"] = "0:100";
  for (const IntOption& option : game().options) {
    if (option.fallback == 0) options[std::string(option.name)] = "1";
  }
  Rig rig(name(), 8, options);
  Agent agent("expert:epsilon=0.02", rig.engine, 0);
  rig.Reset(0);
  const auto [channels, height, width] = rig.engine.obs_shape();
  const std::string first = rig.Obs();
  std::vector<bool> changed(first.size());
  std::array<Action, 8> actions{};
  for (int step = 0; step < 1500; ++step) {
    agent.Act(actions);
    actions[7] = 0;  // One slot loses lives.
    rig.Step(actions);
    const std::string obs = rig.Obs(step % 8);
    for (size_t at = 0; at < obs.size(); ++at) changed[at] = changed[at] || obs[at] != first[at];
  }
  const auto any = [&](int from, int count) {
    return std::count(changed.begin() + from, changed.begin() + from + count, true) > 0;
  };
  for (int channel = 0; channel < channels - 1; ++channel) {
    EXPECT_TRUE(any(channel * height * width, height * width)) << game().channels[channel].name;
  }
  for (int gauge = 0; gauge < std::ssize(game().gauges); ++gauge) {
    EXPECT_TRUE(any(((channels - 1) * height + gauge) * width, width)) << game().gauges[gauge].name;
  }
}

TEST_P(Baselines, TheExpertPlaysGeneratedLevelsAboutAsWellAsTheBuiltInOne) {
  if (!entry().has_levels()) return;
  const Summary generated = Summarise(Play("expert", 20, {{"levels", "0:10000"}}));
  EXPECT_GT(generated.mean_stages_cleared, 0.7 * Summarise(ExpertEpisodes()).mean_stages_cleared);
}

GRIDCADE_FOR_EVERY_GAME(Baselines);

}  // namespace
}  // namespace gridcade::testing
