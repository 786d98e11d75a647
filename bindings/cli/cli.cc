#include "bindings/cli/cli.h"

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <system_error>

#include "agents/agent.h"
#include "bindings/cli/command.h"
#include "bindings/cli/table.h"
#include "envs/base/platform_system.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;
constexpr int kInterrupted = 130;

std::vector<Command> Commands() {
  return {ListCommand(),   EvalCommand(),  BenchCommand(), WatchCommand(),
          ReplayCommand(), LevelCommand(), CheckCommand(), RecordCommand(),
          PlayCommand(),   TrainCommand(), SweepCommand(), ReportCommand()};
}

void PrintHelp(std::ostream& out) {
  Table table({Align::kLeft, Align::kLeft}, "  ");
  for (const Command& command : Commands()) table.Add({command.name, command.summary});
  out << "Arcade games for reinforcement learning.\n\nUsage: gridcade COMMAND [OPTION...]\n\n"
      << table << "\n`gridcade COMMAND --help` shows a command's options.\n";
}

void Dispatch(const std::vector<std::string>& words, const Python* python) {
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
  std::optional<Arguments> arguments = Parse(*command, words);
  if (!arguments) return;
  if (command->needs_python && !python) {
    throw std::invalid_argument(name + " needs the Python package's gridcade command");
  }
  if (arguments->Has("json") && arguments->Has("csv")) {
    throw std::invalid_argument("give --json or --csv, not both");
  }
  arguments->python = python;
  command->run(*arguments);
}

int Fail(const std::exception& error, int status) {
  if (*error.what() != '\0') std::cerr << "gridcade: " << error.what() << '\n';
  return status;
}

}  // namespace

int Run(const std::vector<std::string>& words, const Python* python) {
  OfferBots();
  PrepareTerminal();
  if (words.empty()) {
    PrintHelp(std::cerr);
    return kWrongUsage;
  }
  try {
    Dispatch(words, python);
    if (!std::cout.flush()) {
      throw std::system_error(errno, std::generic_category(), "can't write the output");
    }
    return 0;
  } catch (const Interrupted& error) {
    return Fail(error, kInterrupted);
  } catch (const BadFile& error) {
    return Fail(error, kFailure);
  } catch (const std::invalid_argument& error) {
    return Fail(error, kWrongUsage);
  } catch (const std::exception& error) {
    return Fail(error, kFailure);
  }
}

}  // namespace gridcade::cli
