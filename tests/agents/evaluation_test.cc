#include <gmock/gmock.h>

#include <cstdlib>

#include "agents/agent.h"
#include "agents/eval/statistics.h"
#include "agents/network/bit_linear.h"
#include "tests/support/batches.h"

namespace gridcade::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Optional;

class Evaluator : public EveryGame {};

TEST_P(Evaluator, ScoresDependOnNeitherBatchSizeNorThreadsNorHowEpisodesAreShared) {
  for (const char* agent : {"random", "cycle:1,2,0", "expert:epsilon=0.3", "planner:budget=32"}) {
    Schedule schedule{name(), {{"sticky_actions", "0.1"}, {"max_episode_steps", "120"}}, 16, 3};
    const std::vector<Episode> expected = Evaluate(schedule, AgentNamed(agent));
    for (const auto& [num_envs, threads] : {std::pair{1, "1"}, {7, "3"}}) {
      schedule.num_envs = num_envs;
      schedule.options["num_threads"] = threads;
      EXPECT_EQ(Evaluate(schedule, AgentNamed(agent)), expected) << agent;
    }
    schedule.first_episode = 10;
    schedule.episodes = 6;
    EXPECT_EQ(Evaluate(schedule, AgentNamed(agent)),
              std::vector(expected.begin() + 10, expected.end()));
  }
}

TEST_P(Evaluator, TheStepLimitCutsAnEpisodeOff) {
  const Episode episode =
      Evaluate({name(), {{"max_episode_steps", "2"}}, 1}, AgentNamed("noop"))[0];
  EXPECT_EQ(episode.length, 2);
  EXPECT_EQ(episode.truncated, 1);
  EXPECT_EQ(Resolve({name()}).options.at("max_episode_steps"), "10000");
}

GRIDCADE_FOR_EVERY_GAME(Evaluator);

std::vector<Episode> Scoring(const std::vector<int64_t>& scores) {
  std::vector<Episode> episodes;
  episodes.reserve(scores.size());
  for (const int64_t score : scores) episodes.push_back({.score = score});
  return episodes;
}

TEST(Statistics, TheInterquartileMeanIgnoresBothTails) {
  const Summary summary = Summarise(Scoring({1000, 4, 0, 3, 6, 1, 900, 5, 2}));
  EXPECT_DOUBLE_EQ(summary.mean, 1921.0 / 9);
  EXPECT_DOUBLE_EQ(summary.iqm, 4);
}

TEST(Statistics, OneEpisodeHasNoInterval) { EXPECT_EQ(Summarise(Scoring({7})).ci95, std::nullopt); }

TEST(Statistics, TheIntervalIsStudents) {
  // The standard error is 10 / sqrt(3), and t is 4.303 with two degrees of freedom.
  EXPECT_THAT(Summarise(Scoring({90, 100, 110})).ci95,
              Optional(ElementsAre(DoubleNear(75.159, 1e-3), DoubleNear(124.841, 1e-3))));
  EXPECT_NEAR(StudentT95(8), 2.3060, 1e-4);
  EXPECT_NEAR(StudentT95(99), 1.9842, 1e-4);
}

TEST(Statistics, ThereIsNoNormalisedScoreWhereTheExpertIsNoBetter) {
  EXPECT_EQ((Scale{10, 30}.Normalise("planner", 15)), 0.25);
  EXPECT_EQ((Scale{10, 10}.Normalise("expert", 10)), std::nullopt);
}

TEST(BitLinear, ItAndItsGradientEqualMatrixProductsOnEveryPath) {
  constexpr int kCount = 5;
  constexpr int kBytes = 11;
  constexpr int kSlabs = 3;
  Rng rng(0);
  std::vector<uint8_t> bits(kCount * kBytes);
  for (uint8_t& byte : bits) byte = rng.Next();
  std::fill_n(bits.begin(), kBytes, 0xff);
  std::vector<float> weights(kSlabs * 8 * kBytes * kSlabWidth);
  for (float& weight : weights) weight = static_cast<float>(rng.Between(-9, 9));

  std::vector<float> sums(kCount * kSlabs * kSlabWidth);
  std::vector<float> gradient(weights.size());
  const auto each_link = [&](const auto& visit) {
    for (size_t sum = 0; sum < sums.size(); ++sum) {
      const size_t sample = sum / kSlabWidth / kSlabs;
      const size_t slab = sum / kSlabWidth % kSlabs;
      for (int bit = 0; bit < 8 * kBytes; ++bit) {
        if (bits[sample * kBytes + bit / 8] >> bit % 8 & 1) {
          visit(sum, (slab * 8 * kBytes + bit) * kSlabWidth + sum % kSlabWidth);
        }
      }
    }
  };
  each_link([&](size_t sum, size_t weight) { sums[sum] += weights[weight]; });
  each_link([&](size_t sum, size_t weight) { gradient[weight] += sums[sum]; });

  for (const int threads : {1, 2}) {
    if (threads == 2) setenv("GRIDCADE_PORTABLE", "1", 1);
    const BitBatch batch{bits.data(), kCount, kBytes, kSlabs, threads};
    std::vector<float> got_sums(sums.size());
    std::vector<float> got_gradient(weights.size());
    SumRows(batch, weights.data(), got_sums.data());
    AddToRows(batch, sums.data(), got_gradient.data());
    EXPECT_EQ(got_sums, sums);
    EXPECT_EQ(got_gradient, gradient);
  }
  unsetenv("GRIDCADE_PORTABLE");
}

}  // namespace
}  // namespace gridcade::testing
