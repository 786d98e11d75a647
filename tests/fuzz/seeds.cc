// Writes each fuzz target's first inputs into a folder of its name, below the folder given.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <set>

#include "agents/agent.h"
#include "agents/learn/policy_file.h"
#include "agents/replay.h"
#include "envs/base/text.h"
#include "envs/core/snapshot.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/fuzz/policy_sketch.h"

namespace gridcade::fuzz {
namespace {

constexpr int kStepsOnBuiltInLevels = 2000;
constexpr int kStepsOnExamples = 150;
constexpr int kStepsPerSnapshot = 100;
constexpr size_t kReplaySteps = 60;

void Write(const char* target, const std::string& input) {
  std::filesystem::create_directory(target);
  std::ofstream(Concat(target, "/seed-", std::hex, HashBytes(input)), std::ios::binary) << input;
}

// Calls `make` with 0, 1, 2 and so on, until it has given an input for each format.
void WriteForEachFormat(const char* target, const auto& make) {
  std::set<const Options*> reached;
  for (int number = 0; reached.size() < Formats().size(); ++number) {
    const std::string input = make(number);
    if (reached.insert(&FormatFor(input)).second) Write(target, input);
  }
}

std::string SnapshotInput(char arena, const std::string& snapshot) {
  return arena + snapshot.substr(0, snapshot.size() - WithChecksum("").size());
}

// A snapshot now and then, and one just before and after each change of lives or stage.
void WritePlay(char arena, const Options& options, int steps) {
  const Description& game = Arenas()[arena].game->description;
  const auto write_snapshot = [&](const std::string& snapshot) {
    Write("snapshot", SnapshotInput(arena, snapshot));
  };
  Playthrough episode(game.name, options, 0);
  Engine& engine = episode.engine();
  Agent agent(HasExpert(game) ? "expert:epsilon=0.03" : "random", engine, 0);
  std::vector<Action> actions;
  for (int step = 0; step < steps && !engine.ended(0); ++step) {
    const Status before = engine.status(0);
    const std::string snapshot = engine.Save(0);
    actions.resize(actions.size() + engine.rows());
    agent.Act(std::span(actions).last(engine.rows()));
    episode.Step(std::span(actions).last(engine.rows()));
    const Status& after = engine.status(0);
    const bool turning_point = after.lives != before.lives || after.stage != before.stage;
    if (turning_point || step % kStepsPerSnapshot == 0) write_snapshot(snapshot);
    if (turning_point) write_snapshot(engine.Save(0));
  }
  actions.resize(std::min(actions.size(), kReplaySteps * engine.rows()));
  Write("replay", FormatReplay(MakeReplay(game.name, options, 0, actions)));
}

void WritePolicies(char arena, const Options& format) {
  const GameTable& game = *Arenas()[arena].game;
  const std::string& obs = format.at("obs");
  std::vector<PolicySketch> sketches;
  if (obs != "rgb" && obs != "objects") {
    const FieldShape field = MakeEngine(game.name, Arenas()[arena].options(), {})->field();
    sketches.push_back(PolicySketch::Saved(game, field, format));
  }
  using enum PolicySketch::Source;
  for (const auto source : {kShipped, kNativeLearner, kTorchLearner}) {
    if (obs == "sparse") sketches.push_back(PolicySketch::Valid(source, game, format));
  }
  for (const PolicySketch& sketch : sketches) {
    // This throws if the reader has changed, so that the target would only ever be refused.
    learn::ParsePolicy(sketch.File(), "a seed", game.description);
    Write("policy", arena + sketch.Text());
  }
}

// So that a new way to observe can't be left out.
void CheckFormats(const GameTable& game) {
  for (const Option& option : OptionsOf(game)) {
    if (option.scope != Scope::kObservation) continue;
    std::set<std::string, std::less<>> used = {option.default_text()};
    for (const Options& format : Formats()) {
      const auto given = format.find(std::string(option.name));
      if (given != format.end()) used.insert(given->second);
    }
    const auto is_used = [&](std::string_view choice) { return used.contains(choice); };
    Demand(used.size() > 1 && std::ranges::all_of(option.choices, is_used),
           Concat("Formats() has each choice of ", option.name));
  }
}

void WriteSeeds(char arena) {
  const GameTable& game = *Arenas()[arena].game;
  CheckFormats(game);
  if (const std::string& example = Arenas()[arena].level; !example.empty()) {
    Write("level", arena + example);
    return WritePlay(arena, Arenas()[arena].options(), kStepsOnExamples);
  }
  Options late = {{"start_stage", "12"},
                  {"lives", "2"},
                  {"sticky_actions", "0.05"},
                  {"max_episode_steps", "1000"}};
  if (game.match.step) late = {{"sticky_actions", "0.05"}};
  for (const IntOption& option : game.description.options) {
    late[std::string(option.name)] = Concat(option.max);
  }
  if (game.has_levels()) late["levels"] = "0:100000:3";
  if (game.has_level_files()) {
    Write("level", Concat(arena, game.built_in_level));
    WriteForEachFormat("level", [&](int number) { return arena + game.LevelText(number); });
  }
  std::vector<Action> each_action(game.description.num_actions());
  std::iota(each_action.begin(), each_action.end(), Action{0});
  each_action.resize(each_action.size() * game.description.num_players());
  WriteForEachFormat("replay", [&](int seed) {
    return FormatReplay(MakeReplay(game.name, {}, seed, each_action));
  });
  WriteForEachFormat("snapshot", [&](int seed) {
    return SnapshotInput(arena, Playthrough(game.name, {}, seed).engine().Save(0));
  });
  for (const Options& format : Formats()) {
    WritePolicies(arena, Fitted(format, game));
  }
  WritePlay(arena, {}, kStepsOnBuiltInLevels);
  WritePlay(arena, late, kStepsOnBuiltInLevels);
}

}  // namespace
}  // namespace gridcade::fuzz

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::invalid_argument("usage: fuzz_seeds FOLDER");
    std::filesystem::create_directories(argv[1]);
    std::filesystem::current_path(argv[1]);
    for (size_t arena = 0; arena < gridcade::fuzz::Arenas().size(); ++arena) {
      gridcade::fuzz::WriteSeeds(static_cast<char>(arena));
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
