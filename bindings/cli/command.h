// A subcommand, and the arguments that it was given.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bindings/cli/cli.h"

namespace gridcade::cli {

struct Flag {
  std::string name;
  std::string value;  // What help calls the value. Empty for a switch.
  std::string help;
};

inline const Flag kJsonFlag = {"json", "", "Print JSON in place of a table"};
inline const Flag kSetFlag = {"set", "NAME=VALUE",
                              "A game option, such as lives=1; may be repeated"};
inline const Flag kThreadsFlag = {"threads", "T", "Threads to use (default: by batch size)"};

// Every accessor throws std::invalid_argument for a wrong value.
struct Arguments {
  std::vector<std::string> words;  // Those that belong to no flag.
  std::map<std::string, std::vector<std::string>> flags;
  OpenCheckpoint open_checkpoint;

  bool Has(const std::string& flag) const { return flags.contains(flag); }
  std::vector<std::string> All(const std::string& flag) const;
  std::optional<std::string> One(const std::string& flag) const;
  std::optional<int64_t> Int(const std::string& flag, int64_t min, int64_t max) const;
  std::optional<uint64_t> Seed() const;

  // The games that the words name, or all of them.
  std::vector<std::string> Games() const;
  // From --set and --threads.
  Options GameOptions() const;
  // `agent` is a scripted agent or a checkpoint's path. Only a checkpoint can do without a game.
  Entrant Enter(const std::string& agent, const std::optional<std::string>& game) const;
};

struct Command {
  std::string name;
  std::string words;  // As help shows them.
  std::string summary;
  std::vector<Flag> flags;
  void (*run)(const Arguments& arguments) = nullptr;  // Null if it is written in Python.
};

// Prints the command's help and returns nothing if the words ask for that.
std::optional<Arguments> Parse(const Command& command, const std::vector<std::string>& words);

Command ListCommand();
Command EvalCommand();
Command BenchCommand();
Command WatchCommand();
Command ReplayCommand();
Command LevelCommand();

}  // namespace gridcade::cli
