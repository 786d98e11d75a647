#include "bindings/cli/command.h"

// std::regex is slow to compile, and overflows the stack on a long argument.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>
#include <filesystem>
#include <iostream>
#include <stdexcept>

#include "agents/agent.h"
#include "envs/base/text.h"

namespace gridcade::cli {

std::optional<Arguments> Parse(const Command& command, const std::vector<std::string>& words) {
  constexpr int kHelpColumns = 100;
  cxxopts::Options parser("gridcade " + command.name, command.summary + ".");
  parser.custom_help(command.words + " [OPTION...]").set_width(kHelpColumns);
  for (const Flag& flag : command.flags) {
    if (flag.value.empty()) {
      parser.add_options()(flag.name, flag.help);
    } else {
      parser.add_options()(flag.name, flag.help, cxxopts::value<std::string>(), flag.value);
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

std::optional<uint64_t> Arguments::Seed() const {
  if (!Has("seed")) return std::nullopt;
  return ParseSeed("--seed", *One("seed"));
}

std::vector<std::string> Arguments::Games() const {
  std::vector<std::string> games;
  games.reserve(words.size());
  for (const std::string& word : words) games.emplace_back(FindGame(word).description.name);
  if (words.empty()) {
    for (const GameEntry& game : AllGames()) games.emplace_back(game.description.name);
  }
  return games;
}

Options Arguments::GameOptions() const {
  Options options;
  const auto set = [&](const std::string& name, const std::string& value) {
    if (!options.emplace(name, value).second) throw std::invalid_argument(name + " is set twice");
  };
  for (const std::string& setting : All("set")) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      throw std::invalid_argument("--set takes NAME=VALUE, such as lives=1, not '" + setting + "'");
    }
    set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  if (const auto threads = Int("threads", 1, kMaxThreads)) set("num_threads", Concat(*threads));
  if (const auto obs = One("obs")) set("obs", *obs);
  return options;
}

Entrant Arguments::Enter(const std::string& agent, const std::optional<std::string>& game) const {
  if (NamesAgent(agent)) {
    if (!game) throw std::invalid_argument("name a game; `gridcade list` shows them");
    ParseStrategy(agent, FindGame(*game).description);
    return {*game, GameOptions(), AgentNamed(agent)};
  }
  if (std::error_code error; !std::filesystem::exists(agent, error)) {
    throw std::invalid_argument(
        Concat("there is no agent or checkpoint '", agent, "'; the agents are: ", ListOf(kAgents)));
  }
  if (!open_checkpoint) {
    throw std::invalid_argument("a checkpoint needs the Python package's gridcade command");
  }
  return open_checkpoint(agent, game, GameOptions());
}

}  // namespace gridcade::cli
