#include "bindings/cli/cli.h"

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <stdexcept>
#include <system_error>

#include "bindings/cli/command.h"
#include "bindings/cli/table.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

std::vector<Command> Commands() {
  return {ListCommand(),
          EvalCommand(),
          BenchCommand(),
          WatchCommand(),
          ReplayCommand(),
          LevelCommand(),
          {"record", "", "Save an episode as a GIF, MP4, PNG or replay"},
          {"play", "", "Play a game in a window"},
          {"train", "", "Train an agent with PPO"}};
}

void PrintHelp(std::ostream& out) {
  Table table({Align::kLeft, Align::kLeft}, "  ");
  for (const Command& command : Commands()) table.Add({command.name, command.summary});
  out << "Arcade games for reinforcement learning.\n\nUsage: gridcade COMMAND [OPTION...]\n\n"
      << table << "\n`gridcade COMMAND --help` shows a command's options.\n";
}

void Dispatch(const std::vector<std::string>& words, const OpenCheckpoint& open_checkpoint) {
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") return PrintHelp(std::cout);
  if (name == "--version") {
    std::cout << "gridcade " GRIDCADE_VERSION "\n";
    return;
  }
  const std::vector<Command> commands = Commands();
  const auto command = std::find_if(commands.begin(), commands.end(),
                                    [&](const Command& known) { return known.name == name; });
  if (command == commands.end()) {
    throw std::invalid_argument(
        Concat("there is no command '", name, "'; the commands are: ", ListOf(commands)));
  }
  if (!command->run) {
    throw std::invalid_argument(name + " needs the Python package's gridcade command");
  }
  if (std::optional<Arguments> arguments = Parse(*command, words)) {
    arguments->open_checkpoint = open_checkpoint;
    command->run(*arguments);
  }
}

int Fail(const std::exception& error, int status) {
  std::cerr << "gridcade: " << error.what() << '\n';
  return status;
}

}  // namespace

int Run(const std::vector<std::string>& words, const OpenCheckpoint& open_checkpoint) {
  if (words.empty()) {
    PrintHelp(std::cerr);
    return kWrongUsage;
  }
  try {
    Dispatch(words, open_checkpoint);
    if (!std::cout.flush()) {
      throw std::system_error(errno, std::generic_category(), "can't write the output");
    }
    return 0;
  } catch (const BadFile& error) {
    return Fail(error, kFailure);
  } catch (const std::invalid_argument& error) {
    return Fail(error, kWrongUsage);
  } catch (const std::exception& error) {
    return Fail(error, kFailure);
  }
}

}  // namespace gridcade::cli
