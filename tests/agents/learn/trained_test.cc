// The policies that ship, their files, and the search that they guide.
#include <gmock/gmock.h>

#include <cstring>

#include "agents/agent.h"
#include "agents/eval/statistics.h"
#include "agents/learn/policy_file.h"
#include "agents/learn/shipped.h"
#include "envs/base/errors.h"
#include "tests/support/batches.h"

namespace gridcade::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Trained : public EveryGame {
 protected:
  void SetUp() override {
    if (File().empty()) GTEST_SKIP() << name() << " ships with no policy";
  }

  static std::string_view File() {
    return learn::ShippedFile(Concat(game().name, "-v", game().rules_version));
  }

  static std::vector<Episode> Play(const std::string& agent, int episodes, Options options = {}) {
    return Evaluate({name(), std::move(options), episodes}, AgentNamed(agent));
  }
};

TEST_P(Trained, ScoresTwentyTimesRandomFromUnderAMegabyte) {
  EXPECT_LE(File().size(), 1'000'000);
  EXPECT_GT(MeanScore(Play("trained", 3)), 20 * MeanScore(Play("random", 100)));
}

TEST_P(Trained, PlaysAlikeWhateverTheObservationAndTheThreads) {
  for (const char* agent : {"trained", "search"}) {
    EXPECT_EQ(
        Play(agent, 2, {{"max_episode_steps", "30"}, {"num_threads", "1"}}),
        Play(agent, 2, {{"max_episode_steps", "30"}, {"num_threads", "2"}, {"obs", "packed"}}));
  }
}

TEST_P(Trained, TheSearchSeesNoFuture) {
  Rig rig(name(), 2);
  rig.Reset(0);
  Agent search("search", rig.engine);
  Agent trained("trained", rig.engine);
  for (uint64_t step = 0; step < 600; ++step) {
    // The slots differ only in the random draws to come.
    rig.engine.Copy(std::array{0}, std::array{1}, {step});
    search.StartEpisode(0, step);
    search.StartEpisode(1, step);
    std::array<Action, 2> actions{};
    (step % 15 == 0 ? search : trained).Act(actions);
    ASSERT_EQ(actions[0], actions[1]) << "step " << step;
    rig.Step(actions);
  }
}

TEST_P(Trained, ADamagedFileIsRefused) {
  const auto expect_refusal = [](std::string_view bytes, const std::string& message) {
    EXPECT_THAT([&] { learn::ParsePolicy(bytes, "it", game()); },
                ThrowsMessage<BadFile>(HasSubstr(message)));
  };
  const auto replaced = [](std::string_view before, std::string_view after) {
    std::string bytes(File());
    uint64_t header_size = 0;
    std::memcpy(&header_size, bytes.data(), sizeof(header_size));
    header_size += after.size() - before.size();
    std::memcpy(bytes.data(), &header_size, sizeof(header_size));
    return bytes.replace(bytes.find(before), before.size(), after);
  };
  for (const size_t size : {size_t{0}, size_t{5}, size_t{100}, File().size() - 1}) {
    expect_refusal(File().substr(0, size), "it is damaged");
  }
  for (const size_t at : {size_t{0}, size_t{7}, File().size() / 2, File().size() - 1}) {
    std::string bytes(File());
    bytes[at] ^= 0x40;
    expect_refusal(bytes, "it is damaged");
  }
  expect_refusal(replaced("\"I8\"", "\"U8\""), "it is damaged");
  EXPECT_NE(learn::ParsePolicy(replaced("[64]", "[ 64 ]"), "it", game()), nullptr);
  for (const char* shape : {"[-4]", "[64.5]", "[-1e30]"}) {
    expect_refusal(replaced("[64]", shape), "it is damaged");
  }
  expect_refusal(replaced("\"format_version\":\"1\"", "\"format_version\":\"3\""), "upgrade");
}

GRIDCADE_FOR_EVERY_GAME(Trained);

}  // namespace
}  // namespace gridcade::testing
