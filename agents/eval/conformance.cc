#include "agents/eval/conformance.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "agents/learn/settings.h"
#include "envs/base/hash.h"
#include "envs/base/text.h"
#include "envs/buffers.h"
#include "envs/core/snapshot.h"
#include "envs/random_actions.h"

namespace gridcade {
namespace {
namespace conformance {

void Demand(bool holds, const auto&... fault) {
  if (!holds) throw std::invalid_argument(Concat(fault...));
}

// A batch under random play.
struct Trial {
  Trial(const GameTable& game, int num_envs, const Options& options,
        Buffers::Obs obs = Buffers::Obs::kWritten)
      : engine(game.name, num_envs, options), buffers(engine, obs) {}

  void Reset(uint64_t seed) {
    engine.Reset({.seeds = SeedsFrom(seed, engine.num_envs())}, out);
    random = RandomActions(engine.game(), engine.num_envs());
  }
  void Step() { engine.Step(random.Next(), out); }
  // Hashes what the first slot shows.
  uint64_t Hash() const {
    const std::string_view obs(reinterpret_cast<const char*>(out.obs), engine.obs_bytes());
    return HashBytes(obs) + out.info.score[0] * 16 + out.info.lives[0];
  }
  uint64_t HashOfPlay(uint64_t seed) {
    Reset(seed);
    uint64_t hash = 0;
    for (int step = 0; step < 300; ++step, Step()) hash = DeriveSeed(hash, Hash());
    return hash;
  }

  Engine engine;
  Buffers buffers;
  const Outputs& out = buffers.outputs();
  RandomActions random{engine.game(), engine.num_envs()};
};

// Options under which episodes differ in every way that they can.
Options Varied(const GameTable& game, Options options = {}) {
  options.merge(Options{{"obs", "packed"}, {"sticky_actions", "0.25"}});
  if (game.description.num_players() == 1) {
    options.merge(Options{{"lives", "1:10"}, {"start_stage", Concat("1,1,4,", kMaxStartStage)}});
  }
  if (game.has_levels()) options["levels"] = "0:1000";
  for (const IntOption& own : game.description.options) {
    options[std::string(own.name)] = Concat(own.min, ',', own.fallback, ',', own.max);
  }
  return options;
}

// Calls `check(trial, slot)` for every state of long random play, in which nothing is observed.
void ForEachState(const GameTable& game, const auto& check) {
  const int slots = 48 - 48 % game.description.num_players();
  Trial trial(game, slots, Varied(game), Buffers::Obs::kLeftOut);
  trial.Reset(7);
  for (int step = 0; step < 2600; ++step, trial.Step()) {
    for (int slot = 0; slot < slots; ++slot) check(trial, slot);
  }
}

void CheckDescription(const GameTable& game) {
  const Description& about = game.description;
  Demand(!about.title.empty(), "give the description a .title");
  Demand(!about.actions.empty() && !about.channels.empty(), "give it .actions and .channels");
  Demand(about.default_lives >= 1 && about.default_lives <= kMaxLives, "default_lives is ",
         about.default_lives, "; it must be from 1 to ", kMaxLives);
  Demand(about.num_players() == 1 || about.default_lives == 1,
         "a game of several players has one life, and ends by setting status.lives to 0");
  const auto distinct = [](const char* kind, const auto& items) {
    std::set<std::string_view> names;
    for (const auto& item : items) {
      Demand(!item.name.empty(), "one of the ", kind, " has no name; is its array too long?");
      Demand(names.insert(item.name).second, "two ", kind, " are called ", item.name,
             ", counting those that every game has; rename yours");
    }
  };
  distinct("actions", about.actions);
  distinct("channels", ChannelsOf(about));
  distinct("gauges", about.gauges);
  for (const Named& action : about.minimal_actions) {
    Demand(std::ranges::count(about.actions, action.name, &Named::name) == 1,
           "minimal_actions has ", action.name, ", which is not among the actions");
  }
  Demand(about.useful_actions().front().name == about.actions.front().name,
         "minimal_actions must start with ", about.actions.front().name);
  distinct("options", OptionsOf(game));
  for (const IntOption& own : about.options) {
    Demand(own.fallback >= own.min && own.fallback <= own.max, "the default of ", own.name, " is ",
           own.fallback, ", outside ", own.min, " to ", own.max);
  }
  learn::SettingsFor(game.name);
  const Engine engine(game.name, 1);
}

void CheckStates(const GameTable& game) {
  ForEachState(game, [&](const Trial& trial, int slot) {
    const void* const state = trial.engine.state(slot);
    try {
      CheckState(game, state);
    } catch (const std::invalid_argument& error) {
      Demand(false, "after step ", trial.engine.status(slot).steps, ", ", error.what(),
             "; mend the rules, or else Fields or Check");
    }
    const FieldShape now = game.field_of(state);
    const FieldShape first = trial.engine.field();
    Demand(now.width == first.width && now.height == first.height, "FieldOf gave ", first.width,
           " x ", first.height, " and then ", now.width, " x ", now.height,
           "; only a level file may change the size");
  });
}

// Holds Observe to what BitPlanes asks, which the fast writers take on trust.
class StrictWriter final : public AnyWriter {
 public:
  StrictWriter(const Description& game, const FieldShape& field) : game_(game), field_(field) {}

  void Cell(int channel, int /*x*/, int /*y*/) override { with_cells_ |= 1U << Checked(channel); }
  void Rows(int channel, std::span<const BitRow> rows, int top) override {
    const std::string_view name = game_.channels[Checked(channel)].name;
    Demand(!(with_cells_ >> channel & 1), "Observe calls Rows on ", name,
           " after Cell; call Rows first");
    Demand(top >= 0 && top <= field_.height, "Observe gives ", name, " rows from ", top,
           ", outside the field");
    for (int y = top; y < std::min<int64_t>(top + std::ssize(rows), field_.height); ++y) {
      Demand(!(given_[channel] >> y & 1), "Observe gives row ", y, " of ", name,
             " twice; combine them with |");
      Demand((rows[y - top] & ~FirstBits(field_.width)) == 0, "Observe gives ", name,
             " a row with bits to the right of the field; mask it with FirstBits(width)");
      given_[channel] |= BitRow{1} << y;
    }
  }
  void Gauge(int gauge, int /*value*/, int max) override {
    Demand(gauge >= 0 && gauge < std::ssize(game_.gauges), "Observe writes gauge ", gauge,
           ", which is not in the description");
    Demand(max >= 0, "Observe gives ", game_.gauges[gauge].name, " a negative maximum");
  }
  void Focus(int /*x*/, int /*y*/) override { focused = true; }

  bool focused = false;

 private:
  int Checked(int channel) const {
    Demand(channel >= 0 && channel < game_.num_own_channels(), "Observe writes channel ", channel,
           ", which is not in the description");
    return channel;
  }

  const Description& game_;
  FieldShape field_;
  uint32_t with_cells_ = 0;
  std::array<BitRow, kMaxChannels> given_{};
};

void CheckObserve(const GameTable& game) {
  ForEachState(game, [&](const Trial& trial, int slot) {
    StrictWriter writer(game.description, trial.engine.field());
    game.writers.observe(trial.engine.state(slot), writer);
    Demand(writer.focused, "Observe must call Focus with the player's cell, for `view`");
  });
}

void CheckSeeds(const GameTable& game) {
  const Options options = Varied(game, {{"max_episode_steps", "90"}});
  Trial used(game, 1, options);
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Demand(used.HashOfPlay(seed) == Trial(game, 1, options).HashOfPlay(seed),
           "one seed gave two episodes; keep all that changes in State, and draw only from "
           "state.rng");
  }
}

void CheckVariety(const GameTable& game) {
  Trial trial(game, 1, {{"obs", "packed"}});
  std::set<uint64_t> hashes;
  for (uint64_t seed = 0; seed < 20; ++seed) hashes.insert(trial.HashOfPlay(seed));
  Demand(hashes.size() > 1,
         "20 seeds gave one episode, which an agent can memorise; draw something from state.rng");
}

void CheckSnapshots(const GameTable& game) {
  constexpr int kSteps = 1000;
  constexpr int kFutureSteps = 40;
  const Options options = Varied(game, {{"max_episode_steps", "300"}});
  Trial original(game, 1, options);
  original.Reset(3);
  RandomActions random(game.description, kSteps + kFutureSteps);
  const std::span<const Action> actions = random.Next();
  std::vector<std::string> snapshots;
  std::vector<uint64_t> shown;
  for (const Action& action : actions) {
    snapshots.push_back(original.engine.Save(0));
    shown.push_back(original.Hash());
    original.engine.Step({&action, 1}, original.out);
  }
  Trial restored(game, 1, options);
  for (int from = 0; from < kSteps; ++from) {
    restored.engine.Load(std::array<std::string_view, 1>{snapshots[from]}, std::array{0});
    restored.engine.Report(restored.out);
    Demand(restored.engine.Save(0) == snapshots[from], "a snapshot changed when it was loaded");
    for (int step = from; step < from + kFutureSteps; ++step) {
      Demand(restored.Hash() == shown[step],
             "a restored snapshot played differently; list every member of State in Fields");
      restored.engine.Step(actions.subspan(step, 1), restored.out);
    }
  }
}

void CheckScores(const GameTable& game) {
  bool ends = false;
  std::map<int, int64_t> totals;
  ForEachState(game, [&](const Trial& trial, int slot) {
    const Status& status = trial.engine.status(slot);
    const float reward = status.steps > 0 ? trial.out.reward[slot] : 0;
    Demand(reward >= 0 || game.match.step, "Step returned ", reward,
           "; points must not be negative");
    totals[slot] = status.steps > 0 ? totals[slot] + static_cast<int64_t>(reward) : 0;
    Demand(totals[slot] == status.score, "the rules change status.score; return points from Step");
    ends |= status.over();
  });
  Demand(ends, "no episode of random play ended; one ends when status.lives is 0");
}

void CheckSparse(const GameTable& game) {
  Trial trial(game, 1, {{"obs", "sparse"}});
  trial.Reset(1);
  for (int step = 0; step < 1000; ++step, trial.Step()) {
    Demand(reinterpret_cast<const Feature*>(trial.out.obs)[kSparseLength - 1] == 0, "all its ",
           kSparseLength,
           " places are taken, so what is farthest from the player is left out; "
           "give each plane with many cells a PlaneKind such as kMany, kSwarm or kTerrain");
  }
}

void CheckLevels(const GameTable& game) {
  for (int64_t number = kNoLevel; game.has_levels() && number < 50; ++number) {
    const std::string text = game.LevelText(number);
    Demand(game.LevelText(number) == text, "GenerateLevel must depend on its number alone");
    Demand(!game.has_level_files() || game.RereadLevel(text) == text,
           "ParseLevel must read what FormatLevel writes, and it changed this:\n", text);
  }
}

struct Check {
  std::string_view claim;
  void (*run)(const GameTable& game);
  bool guards_the_rest = false;
};

constexpr Check kChecks[] = {
    {"the description is complete", CheckDescription, true},
    {"every state passes Fields and Check", CheckStates, true},
    {"Observe uses its writer rightly", CheckObserve, true},
    {"a seed fixes an episode", CheckSeeds},
    {"episodes vary with the seed", CheckVariety},
    {"a snapshot has the same future", CheckSnapshots},
    {"rewards add up to the score, and episodes end", CheckScores},
    {"obs=sparse has room for everything", CheckSparse},
    {"a level's text is its own", CheckLevels},
};

}  // namespace conformance
}  // namespace

std::vector<Finding> CheckConformance(const GameTable& game) {
  std::vector<Finding> findings;
  for (const conformance::Check& check : conformance::kChecks) {
    try {
      check.run(game);
      findings.push_back({check.claim});
    } catch (const std::invalid_argument& error) {
      findings.push_back({check.claim, error.what()});
      if (check.guards_the_rest) break;
    }
  }
  return findings;
}

}  // namespace gridcade
