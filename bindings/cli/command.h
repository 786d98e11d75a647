// A subcommand, and the arguments that it was given.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agents/replay.h"
#include "bindings/cli/cli.h"

namespace gridcade::cli {

struct Flag {
  std::string name;
  std::string value;  // What help calls the value. Empty for a switch.
  std::string help;
  char letter = 0;  // The flag's short form, if it has one.
};

inline const Flag kAgentFlag = {
    "agent", "AGENT", "A built-in agent, a checkpoint or python:MODULE.FUNCTION (default: expert)"};
inline const Flag kEpisodeSeedFlag = {"seed", "S", "The episode's seed (default: 0)"};
inline const Flag kJsonFlag = {"json", "", "Print JSON in place of a table"};
inline const Flag kSetFlag = {"set", "NAME=VALUE",
                              "A game option, such as lives=1; may be repeated"};
inline const Flag kThreadsFlag = {"threads", "T", "Threads to use (default: by batch size)"};

// Every accessor throws std::invalid_argument for a wrong value.
struct Arguments {
  std::vector<std::string> words;  // The words that belong to no flag.
  std::map<std::string, std::vector<std::string>> flags;
  const Python* python = nullptr;  // Null in the standalone program.

  bool Has(const std::string& flag) const { return flags.contains(flag); }
  std::vector<std::string> All(const std::string& flag) const;
  std::optional<std::string> One(const std::string& flag) const;
  std::optional<int64_t> Int(const std::string& flag, int64_t min, int64_t max) const;
  std::optional<double> Real(const std::string& flag, double min, double max) const;
  std::optional<uint64_t> Seed() const;
  // Reads a flag that takes NAME=VALUE.
  Options Pairs(const std::string& flag) const;
  // Reads NAME=VALUE pairs in which each name must be an option of some game.
  Options OptionPairs(const std::string& flag) const;

  // Refuses more than one game.
  std::optional<std::string> Game() const;
  // The games that the words name, or the newest version of each that has no family.
  std::vector<std::string> Games() const;
  // Reads --set, --threads and --obs.
  Options GameOptions() const;
  // GameOptions without obs=text, which only a function can be given.
  Options EngineOptions() const;
  // `agent` is a name or a checkpoint's path. Only a checkpoint can do without a game.
  ChosenAgent Choose(const std::string& agent, const std::optional<std::string>& game) const;
  // Loads --replay, which stands in the place of an agent and a seed.
  std::optional<Replay> GivenReplay() const;
};

const GameTable& RequireGame(const std::optional<std::string>& game);

struct Command {
  std::string name;
  std::string words;  // The usage line's arguments, such as "GAME [FILE]".
  std::string summary;
  std::vector<Flag> flags;
  void (*run)(const Arguments& arguments) = nullptr;
  bool needs_python = false;
};

// Prints the command's help and returns nothing if the words ask for that.
std::optional<Arguments> Parse(const Command& command, const std::vector<std::string>& words);

Command ListCommand();
Command EvalCommand();
Command BenchCommand();
Command WatchCommand();
Command ReplayCommand();
Command LevelCommand();
Command CheckCommand();
Command RecordCommand();
Command PlayCommand();
Command TrainCommand();
Command SweepCommand();
Command ReportCommand();

}  // namespace gridcade::cli
