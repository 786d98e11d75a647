// Plays each game's golden trajectories, and names the first step that differs. It needs no test
// library, so that it is quick to build with any compiler for any CPU.
//
// A golden file has a line that starts each episode, and then a word for each step: the actions,
// and three digits of a running hash of the planes, score, lives and stage. With --write-missing, a
// rules version that has no file gets one. An existing file is never rewritten, so a game that has
// gained levels since has a second one. An argument GAME=FOLDER says where the files of a game from
// outside the tree are.
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "agents/agent.h"
#include "agents/replay.h"
#include "envs/base/text.h"

namespace gridcade {
namespace {

constexpr int kEpisodes = 2;
constexpr int kStepsPerEpisode = 1200;
constexpr int kStepsPerLine = 20;

std::string WordFor(std::span<const Action> actions, uint64_t hash) {
  std::string letters;
  for (const Action action : actions) letters += static_cast<char>('a' + action);
  return Concat(letters, std::hex, std::setw(3), std::setfill('0'), HashNumber(hash) & 0xfff);
}

uint64_t HashOfLevels(const GameTable& game) {
  uint64_t hash = kEmptyHash;
  for (int number = 0; number < 1000; ++number) hash = HashBytes(game.LevelText(number), hash);
  return hash;
}

std::string GoldenText(const GameTable& game) {
  Options late = {{"start_stage", "6"}, {"lives", "9"}, {"sticky_actions", "0.05"}};
  if (game.match.step) late = {{"sticky_actions", "0.05"}};
  if (game.has_levels()) late["levels"] = "0:1000000";
  const char* player = HasExpert(game.description) ? "expert:epsilon=0.01" : "planner";
  std::ostringstream file;
  for (const Options& options : {Options(), late}) {
    file << "episode";
    for (const auto& [name, value] : options) file << ' ' << name << '=' << value;
    Playthrough episode(game.id(), options, 0);
    Agent agent(player, episode.engine(), 0);
    for (int step = 0; step < kStepsPerEpisode && !episode.engine().ended(0); ++step) {
      std::vector<Action> actions(episode.engine().rows());
      agent.Act(actions);
      episode.Step(actions);
      file << (step % kStepsPerLine == 0 ? '\n' : ' ') << WordFor(actions, episode.hash());
    }
    file << '\n';
  }
  if (game.has_levels()) file << "levels " << HashOfLevels(game) << '\n';
  return file.str();
}

void Write(const std::string& text, const std::filesystem::path& path) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

bool CoversLevels(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("levels ")) return true;
  }
  return false;
}

// Empty if the game still plays as the file says.
std::string Difference(const GameTable& game, const std::string& path) {
  std::ifstream file(path);
  std::optional<Playthrough> episode;
  int episodes = 0;
  int played = 0;  // Episodes with a step.
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string_view> words = Split(line, ' ');
    if (words[0] == "episode") {
      Options options;
      for (const std::string_view setting : std::span(words).subspan(1)) {
        options.emplace(Split(setting, '=').at(0), Split(setting, '=').at(1));
      }
      episode.emplace(game.id(), options, 0);
      ++episodes;
    } else if (words[0] == "levels") {
      if (words.at(1) != Concat(HashOfLevels(game))) return "its generated levels differ";
    } else {
      for (const std::string_view word : words) {
        std::vector<Action> actions(game.description.num_players());
        for (size_t i = 0; i < actions.size(); ++i) actions[i] = word.at(i) - 'a';
        const int64_t step = episode.value().engine().status(0).steps + 1;
        played += step == 1;
        if (!episode->engine().ended(0)) episode->Step(actions);
        if (word != WordFor(actions, episode->hash())) {
          return Concat("episode ", episodes, " first differs at step ", step);
        }
      }
    }
  }
  if (!file.is_open()) return Concat("there is no ", path, "; the target write_goldens makes it");
  return played == kEpisodes ? "" : path + " is incomplete";
}

int Run(const std::vector<std::string_view>& arguments) {
  bool write_missing = false;
  std::map<std::string_view, std::string_view> folders;
  for (const std::string_view argument : arguments) {
    const size_t equals = argument.find('=');
    write_missing |= argument == "--write-missing";
    if (equals != argument.npos) folders[argument.substr(0, equals)] = argument.substr(equals + 1);
  }
  int failures = 0;
  for (const GameTable& game : AllGames()) {
    const Description& about = game.description;
    folders.try_emplace(about.name, GRIDCADE_FIXTURES);
    const std::string stem =
        Concat(folders[about.name], "/golden/", about.name, "-v", about.rules_version);
    const auto check = [&](const std::string& path) {
      if (write_missing && !std::filesystem::exists(path)) Write(GoldenText(game), path);
      return Difference(game, path);
    };
    std::string difference = check(stem + ".txt");
    if (difference.empty() && game.has_levels() && !CoversLevels(stem + ".txt")) {
      difference = check(stem + "-levels.txt");
    }
    std::cout << game.id() << ": " << (difference.empty() ? "same" : difference) << '\n';
    failures += !difference.empty();
  }
  if (failures > 0) std::cout << "Changed behaviour needs a new rules version: docs/stability.md\n";
  return failures > 0;
}

}  // namespace
}  // namespace gridcade

int main(int argc, char** argv) {
  try {
    gridcade::OfferBots();
    return gridcade::Run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
