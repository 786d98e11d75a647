#include "bindings/cli/command.h"

// std::regex is slow to compile, and overflows the stack on a long argument.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>
#include <iostream>
#include <set>
#include <stdexcept>

#include "agents/agent.h"
#include "agents/eval/agent_names.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

void SetOnce(const std::string& name, const std::string& value, Options& options) {
  if (!options.emplace(name, value).second) throw std::invalid_argument(name + " is set twice");
}

}  // namespace

std::optional<Arguments> Parse(const Command& command, const std::vector<std::string>& words) {
  constexpr int kHelpColumns = 100;
  cxxopts::Options parser("gridcade " + command.name, command.summary + ".");
  parser.custom_help(command.words + " [OPTION...]").set_width(kHelpColumns);
  for (const Flag& flag : command.flags) {
    const std::string names = flag.letter ? Concat(flag.letter, ',', flag.name) : flag.name;
    if (flag.value.empty()) {
      parser.add_options()(names, flag.help);
    } else {
      parser.add_options()(names, flag.help, cxxopts::value<std::string>(), flag.value);
    }
  }
  parser.add_options()("h,help", "Show this help");

  std::vector<const char*> argv;
  argv.reserve(words.size());
  for (const std::string& word : words) argv.push_back(word.c_str());
  try {
    const cxxopts::ParseResult result = parser.parse(static_cast<int>(argv.size()), argv.data());
    if (result.count("help") > 0) {
      std::cout << parser.help();
      return std::nullopt;
    }
    Arguments arguments{.words = result.unmatched()};
    for (const cxxopts::KeyValue& given : result.arguments()) {
      arguments.flags[given.key()].push_back(given.value());
    }
    for (const Flag& flag : command.flags) {
      if (flag.value.empty() && !result[flag.name].as<bool>()) arguments.flags.erase(flag.name);
    }
    return arguments;
  } catch (const std::exception& error) {  // Its own type's name differs between releases.
    throw std::invalid_argument(Concat(error.what(), "; ", command.name, " takes: ",
                                       command.flags.empty() ? "no flags" : ListOf(command.flags)));
  }
}

std::vector<std::string> Arguments::All(const std::string& flag) const {
  return Has(flag) ? flags.at(flag) : std::vector<std::string>();
}

std::optional<std::string> Arguments::One(const std::string& flag) const {
  if (!Has(flag)) return std::nullopt;
  if (flags.at(flag).size() > 1) throw std::invalid_argument("--" + flag + " is given twice");
  return flags.at(flag).front();
}

std::optional<int64_t> Arguments::Int(const std::string& flag, int64_t min, int64_t max) const {
  if (!Has(flag)) return std::nullopt;
  return ParseInt("--" + flag, *One(flag), min, max);
}

std::optional<double> Arguments::Real(const std::string& flag, double min, double max) const {
  if (!Has(flag)) return std::nullopt;
  return ParseReal("--" + flag, *One(flag), min, max);
}

std::optional<uint64_t> Arguments::Seed() const {
  if (!Has("seed")) return std::nullopt;
  return ParseSeed("--seed", *One("seed"));
}

Options Arguments::Pairs(const std::string& flag) const {
  Options pairs;
  for (const std::string& pair : All(flag)) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      throw std::invalid_argument(Concat("--", flag, " takes NAME=VALUE, not '", pair, "'"));
    }
    SetOnce(pair.substr(0, equals), pair.substr(equals + 1), pairs);
  }
  return pairs;
}

std::optional<std::string> Arguments::Game() const {
  if (words.size() > 1) throw std::invalid_argument("name one game, not " + ListOf(words));
  if (words.empty()) return std::nullopt;
  return FindGame(words.front()).name;
}

std::vector<std::string> Arguments::Games() const {
  return words.empty() ? GamesOfFamily("") : GamesNamed(words);
}

Options Arguments::OptionPairs(const std::string& flag) const {
  Options options = Pairs(flag);
  // The game may not be known yet, and Python would take another name for an argument of its own.
  std::set<std::string_view> known;
  for (const GameTable& game : AllGames()) {
    for (const Option& option : OptionsOf(game)) known.insert(option.name);
  }
  for (const auto& [name, value] : options) {
    if (known.contains(name)) continue;
    throw std::invalid_argument(
        Concat("there is no option '", name, "'; the options are: ", ListOf(known)));
  }
  return options;
}

Options Arguments::GameOptions() const {
  Options options = OptionPairs("set");
  if (const auto threads = Int("threads", 1, kMaxThreads)) {
    SetOnce("num_threads", Concat(*threads), options);
  }
  if (const auto obs = One("obs")) SetOnce("obs", *obs, options);
  return options;
}

Options Arguments::EngineOptions() const {
  Options options = GameOptions();
  if (options.contains("obs") && options.at("obs") == "text") options.erase("obs");
  return options;
}

ChosenAgent Arguments::Choose(const std::string& agent,
                              const std::optional<std::string>& game) const {
  if (!NamesCheckpoint(agent) && !NamesFunction(agent)) {
    const GameTable& entry = RequireGame(game);
    CheckAgent(agent, entry.description);
    return {entry.name, EngineOptions(), AgentNamed(agent)};
  }
  if (!python) {
    throw std::invalid_argument(Concat(NamesFunction(agent) ? "a function" : "a checkpoint",
                                       " needs the Python package's gridcade command"));
  }
  return python->open_agent(agent, game, GameOptions());
}

std::optional<Replay> Arguments::GivenReplay() const {
  const std::optional<std::string> path = One("replay");
  if (!path) return std::nullopt;
  if (Has("agent") || Has("seed") || !PlayOptions(GameOptions()).empty()) {
    throw std::invalid_argument("a replay has its own actions, seed and options");
  }
  Replay replay = LoadReplay(*path);
  if (const auto game = Game(); game && !HaveSameRules(*game, replay.game)) {
    throw std::invalid_argument(Concat(*path, " is a replay of ", replay.game, ", not ", *game));
  }
  return replay;
}

const GameTable& RequireGame(const std::optional<std::string>& game) {
  if (!game) throw std::invalid_argument("name a game; `gridcade list` shows them");
  return FindGame(*game);
}

}  // namespace gridcade::cli
