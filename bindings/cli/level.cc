#include <iostream>
#include <stdexcept>

#include "agents/agent.h"
#include "bindings/cli/command.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

void Level(const Arguments& arguments) {
  if (arguments.words.empty() || arguments.words.size() > 2) {
    throw std::invalid_argument("level takes a game, and a file or a level's number");
  }
  const GameTable& game = FindGame(arguments.words[0]);
  if (!game.has_levels()) {
    throw std::invalid_argument(Concat(game.description.name, " has no levels"));
  }
  const std::string& level = arguments.words.back();
  if (level.find_first_not_of("0123456789e") == std::string::npos && !level.starts_with('e')) {
    std::cout << game.LevelText(ParseInt("the level's number", level, 0, INT64_MAX - 1));
    return;
  }
  if (!game.has_level_files()) {
    throw std::invalid_argument(Concat(game.name, " has no level files; give a level's number"));
  }
  if (arguments.words.size() == 1) {
    std::cout << game.built_in_level;
    return;
  }
  const Engine engine(game.name, 1, {{"layout", Folded(level) == "none" ? "./" + level : level}});
  // A level that is cleared before any enemy comes near can be played for ever.
  if (Evaluate({game.name, engine.settings().options, 1}, AgentNamed("noop")).front().truncated) {
    std::cout << "// A player who does nothing is still alive after " << kEvaluationStepLimit
              << " steps. Set max_episode_steps, or episodes may never end.\n";
  }
  std::cout << "// This is a good " << game.description.name << " level, on a field of "
            << engine.field().width << " x " << engine.field().height << " cells. It was read as:\n"
            << *engine.settings().layout_text;
}

}  // namespace

Command LevelCommand() {
  return {"level",
          "GAME [FILE | NUMBER]",
          "Check a level file, or print a generated level or the built-in one",
          {},
          Level};
}

}  // namespace gridcade::cli
