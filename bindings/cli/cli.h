// The `gridcade` command. The standalone program and the Python package both run this.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "agents/player.h"

namespace gridcade::cli {

// Counts a language model's replies, and those that named no action.
struct Replies {
  int64_t all = 0;
  int64_t unreadable = 0;
};

// A player, with the game and options that it needs.
struct ChosenAgent {
  std::string game;
  Options options;
  PlayerFactory make_player;
  std::function<Replies()> replies;  // Counts the replies so far. Null for a built-in agent.
  bool brings_options = false;
};

// A command's checked arguments by name. One that was not given is the monostate.
using Value = std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string,
                           std::vector<std::string>, Options>;
using Values = std::map<std::string, Value>;

// What only the Python package can do.
struct Python {
  // Opens a checkpoint or a function. It checks the game, if one is named, and the options against
  // the policy's own.
  std::function<ChosenAgent(const std::string& agent, const std::optional<std::string>& game,
                            const Options& options)>
      open_agent;
  std::function<void(const std::string& command, const Values& values)> run_command;
};

// A command has stopped at a Ctrl-C. Its message may be empty.
struct Interrupted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Takes the words after the program's name, and returns the exit status: 2 for wrong usage, 130
// after a Ctrl-C, and 1 for any other failure.
int Run(const std::vector<std::string>& words, const Python* python = nullptr);

}  // namespace gridcade::cli
