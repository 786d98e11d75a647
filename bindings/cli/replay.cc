#include "agents/replay.h"

#include <iostream>
#include <stdexcept>

#include "bindings/cli/command.h"
#include "bindings/cli/json.h"

namespace gridcade::cli {
namespace {

void Verify(const Arguments& arguments) {
  if (arguments.words.size() != 1) throw std::invalid_argument("replay takes one file");
  const Replay replay = LoadReplay(arguments.words[0]);
  if (arguments.Has("json")) {
    const GameTable& game = FindGame(replay.game);
    return Print({{"game", replay.game},
                  {"rules_version", game.description.rules_version},
                  {"options", OptionsAsJson(game, replay.options)},
                  {"seed", SeedAsJson(replay.seed)},
                  {"steps", replay.steps()},
                  {"score", replay.score}});
  }
  std::cout << "verified: " << replay.game << ", seed " << replay.seed << ", " << replay.steps()
            << " steps, score " << replay.score << '\n';
}

}  // namespace

Command ReplayCommand() {
  return {"replay", "FILE", "Verify a replay and print its score", {kJsonFlag}, Verify};
}

}  // namespace gridcade::cli
