// Writes each fuzz target's first inputs into a folder of its name, below the folder given.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "agents/agent.h"
#include "agents/replay.h"
#include "envs/base/text.h"
#include "envs/core/snapshot.h"
#include "tests/fuzz/fuzzing.h"

namespace gridcade::fuzz {
namespace {

constexpr int kGeneratedLevels = 6;
constexpr int kStepsOnBuiltInLevels = 2000;
constexpr int kStepsOnExamples = 150;
constexpr int kStepsPerSnapshot = 100;
constexpr size_t kReplaySteps = 60;

void Write(const char* target, const std::string& input) {
  std::filesystem::create_directory(target);
  std::ofstream(Concat(target, "/seed-", std::hex, HashBytes(input)), std::ios::binary) << input;
}

// A snapshot now and then, and one just before and after each change of lives or stage.
void WritePlay(char arena, const Options& options, int steps) {
  const Description& game = Arenas()[arena].game->description;
  const auto write_snapshot = [&](const std::string& snapshot) {
    Write("snapshot", arena + snapshot.substr(0, snapshot.size() - WithChecksum("").size()));
  };
  Playthrough episode(game.name, options, 0);
  Engine& engine = episode.engine();
  Agent agent(HasExpert(game) ? "expert:epsilon=0.03" : "random", engine, 0);
  std::vector<Action> actions;
  for (int step = 0; step < steps && !engine.ended(0); ++step) {
    const Status before = engine.status(0);
    const std::string snapshot = engine.Save(0);
    agent.Act({&actions.emplace_back(), 1});
    episode.Step(actions.back());
    const Status& after = engine.status(0);
    const bool turning_point = after.lives != before.lives || after.stage != before.stage;
    if (turning_point || step % kStepsPerSnapshot == 0) write_snapshot(snapshot);
    if (turning_point) write_snapshot(engine.Save(0));
  }
  actions.resize(std::min(actions.size(), kReplaySteps));
  Write("replay", FormatReplay(MakeReplay(game.name, options, 0, actions)));
}

void WriteSeeds(char arena) {
  const GameEntry& game = *Arenas()[arena].game;
  if (const std::string& example = Arenas()[arena].level; !example.empty()) {
    Write("level", arena + example);
    return WritePlay(arena, Arenas()[arena].options(), kStepsOnExamples);
  }
  Options late = {{"start_stage", "12"},
                  {"lives", "2"},
                  {"sticky_actions", "0.05"},
                  {"max_episode_steps", "1000"}};
  for (const IntOption& option : game.description.options) {
    late[std::string(option.name)] = Concat(option.max);
  }
  if (game.has_levels()) late["levels"] = "0:100000:3";
  if (game.has_level_files()) {
    Write("level", Concat(arena, game.built_in_level));
    for (int i = 0; i < kGeneratedLevels; ++i) Write("level", arena + game.level_text(i));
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
