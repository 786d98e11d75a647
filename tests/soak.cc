// Plays every game for a long time, and fails if an invariant breaks or memory grows.
//
//   soak [STEPS [THREADS]]
//
// Each game has a batch for each of a few sets of options. The expert plays the first slot and the
// others play at random. They often start from a copy of the expert's state, so that random play
// also meets the late stages.
#include <sys/resource.h>

#include <deque>
#include <iomanip>
#include <iostream>

#include "agents/agent.h"
#include "envs/base/platform_system.h"
#include "envs/base/text.h"
#include "envs/buffers.h"
#include "envs/core/snapshot.h"
#include "envs/random_actions.h"

namespace gridcade {
namespace {

// An expert's move or a check costs as much as some tens of steps. A batch's step has one of each.
constexpr int kSlots = 64;
constexpr int kExpertSlot = 0;
constexpr int kStepsPerCopy = 16;

// Memory is measured after the first round, which fills caches and stacks, and after the last.
constexpr int kRounds = 10;
constexpr int64_t kAllowedGrowthKiB = 1024;

struct Tally {
  int64_t steps = 0;
  int64_t episodes = 0;
  int64_t top_score = 0;
  int64_t top_stage = 0;

  void Add(const Tally& other) {
    steps += other.steps;
    episodes += other.episodes;
    top_score = std::max(top_score, other.top_score);
    top_stage = std::max(top_stage, other.top_stage);
  }
};

class Soak {
 public:
  Soak(const Description& game, const Options& options, uint64_t seed)
      : engine_(game.name, kSlots, options),
        buffers_(engine_),
        expert_(ExpertOf(game)),
        random_(game, kSlots, seed),
        rng_(seed) {
    engine_.Reset({.seeds = SeedsFrom(seed, kSlots)}, buffers_.outputs());
  }

  const Description& game() const { return engine_.game(); }
  const Tally& tally() const { return tally_; }

  // Returns what went wrong, or nothing.
  std::string Run(int64_t batch_steps) {
    try {
      for (int64_t i = 0; i < batch_steps; ++i, ++step_) Step();
      return "";
    } catch (const std::exception& error) {
      return Concat(engine_.game().name, ", step ", step_, " of a batch: ", error.what());
    }
  }

 private:
  void Step() {
    std::array<Action, kSlots> actions;
    std::copy_n(random_.Next().begin(), kSlots, actions.begin());
    if (expert_ && !engine_.ended(kExpertSlot)) {
      actions[kExpertSlot] = expert_->choose(engine_.state(kExpertSlot), {});
    }
    const Outputs& out = buffers_.outputs();
    engine_.Step(actions, out);
    Count(out);

    const int checked = static_cast<int>(step_ % kSlots);
    CheckState(engine_.entry(), engine_.state(checked));
    if (step_ % kStepsPerCopy == 0) {
      const int target = rng_.Between(kExpertSlot + 1, kSlots - 1);
      engine_.Copy({&kExpertSlot, 1}, {&target, 1}, {rng_.Next()});
    }
  }

  void Count(const Outputs& out) {
    for (int slot = 0; slot < kSlots; ++slot) {
      Require(out.reward[slot] >= 0 || engine_.rows() > 1, "no lone player's reward is negative");
      tally_.Add({1, out.terminated[slot] || out.truncated[slot], out.info.score[slot],
                  out.info.stage[slot]});
    }
  }

  Engine engine_;
  Buffers buffers_;
  const ExpertTable* expert_;
  RandomActions random_;
  Rng rng_;
  Tally tally_;
  int64_t step_ = 0;
};

std::vector<Options> OptionSets(const GameTable& game) {
  std::vector<Options> sets = {
      {},
      {{"lives", "9"}, {"sticky_actions", "0.1"}, {"autoreset_mode", "SameStep"}},
      {{"start_stage", "8"}, {"max_episode_steps", "3000"}, {"view", "11"}},
      {{"start_stage", Concat(kMaxStartStage)}, {"lives", "9"}},
  };
  if (game.has_levels()) {
    sets[1]["levels"] = "0:1000000000";
    sets[2]["levels"] = "0:20";
  }
  for (const IntOption& option : game.description.options) {
    sets[2][std::string(option.name)] = Concat(option.min);
    sets[3][std::string(option.name)] = Concat(option.max);
  }
  for (Options& options : sets) {
    options.insert({{"obs", "packed"}, {"num_threads", "1"}});
    if (!game.match.step) continue;
    options.erase("lives");
    options.erase("start_stage");
  }
  return sets;
}

int64_t PeakMemoryKiB() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

void Print(const std::deque<Soak>& soaks) {
  const auto row = [](const auto&... cells) {
    ((std::cout << std::setw(14) << cells), ...) << '\n';
  };
  row("game", "steps", "episodes", "top score", "top stage");
  int64_t steps = 0;
  for (const GameTable& game : AllGames()) {
    Tally tally;
    for (const Soak& soak : soaks) {
      if (soak.game().name == game.description.name) tally.Add(soak.tally());
    }
    row(game.description.name, tally.steps, tally.episodes, tally.top_score, tally.top_stage);
    steps += tally.steps;
  }
  std::cout << steps << " steps, each observed. The expert chose 1 in " << kSlots
            << ", and the rest were random.\nEvery range and invariant was checked on "
            << steps / kSlots << " states: each slot's, every " << kSlots << " steps.\n";
#ifdef NDEBUG
  std::cout << "Assertions were off.\n";
#else
  std::cout << "Assertions were on.\n";
#endif
}

void Run(int64_t steps, int threads) {
  std::deque<Soak> soaks;
  for (const GameTable& game : AllGames()) {
    for (const Options& options : OptionSets(game)) {
      soaks.emplace_back(game.description, options, soaks.size());
    }
  }
  const int batches = static_cast<int>(soaks.size());
  const int64_t batch_steps = (steps - 1) / (kRounds * kSlots * batches) + 1;

  ThreadPool pool;
  int64_t early_memory = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<std::string> failures(batches);
    pool.Run(std::min(threads, batches), batches, 1, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) failures[i] = soaks[i].Run(batch_steps);
    });
    for (const std::string& failure : failures) {
      if (!failure.empty()) throw std::runtime_error(failure);
    }
    if (round == 0) early_memory = PeakMemoryKiB();
  }
  const int64_t late_memory = PeakMemoryKiB();
  Print(soaks);
  std::cout << "Peak memory was " << early_memory << " KiB after a tenth of the steps, and "
            << late_memory << " KiB at the end.\n";
  Require(late_memory - early_memory <= kAllowedGrowthKiB, "memory stays flat");
}

}  // namespace
}  // namespace gridcade

int main(int argc, char** argv) {
  using namespace gridcade;
  OfferBots();
  try {
    const int64_t steps = argc > 1 ? ParseInt("STEPS", argv[1], 1, INT64_MAX) : 1'000'000'000;
    const int64_t threads =
        argc > 2 ? ParseInt("THREADS", argv[2], 1, kMaxThreads) : AvailableCpus();
    Run(steps, static_cast<int>(threads));
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
