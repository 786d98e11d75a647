// The `gridcade` command. The standalone program and the Python package both run this.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "agents/player.h"

namespace gridcade::cli {

// A player, with the game and options that it needs.
struct Entrant {
  std::string game;
  Options options;
  PlayerFactory make_player;
};

// Opens a trained checkpoint, which only the Python package can do. It checks the game, if one is
// named, and the options against the checkpoint's own.
using OpenCheckpoint = std::function<Entrant(
    const std::string& path, const std::optional<std::string>& game, const Options& options)>;

// Takes the words after the program's name, and returns the exit status: 2 for wrong usage and 1
// for any other failure.
int Run(const std::vector<std::string>& words, const OpenCheckpoint& open_checkpoint = {});

}  // namespace gridcade::cli
