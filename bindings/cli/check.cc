#include <iostream>
#include <stdexcept>

#include "agents/eval/conformance.h"
#include "bindings/cli/command.h"
#include "bindings/cli/json.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

void CheckGame(const Arguments& arguments) {
  // The checks vary options that a task fixes, and a task has no rules of its own.
  const GameTable& game = TableOf(RequireGame(arguments.Game()).description);
  Json checks = Json::array();
  int faults = 0;
  for (const auto& [claim, fault] : CheckConformance(game)) {
    faults += !fault.empty();
    checks.push_back({{"claim", claim}, {"fault", fault.empty() ? Json() : Json(fault)}});
    if (arguments.Has("json")) continue;
    std::cout << (fault.empty() ? Concat("ok    ", claim)
                                : Concat("FAIL  ", claim, "\n      ", fault))
              << '\n';
  }
  if (arguments.Has("json")) Print({{"game", game.name}, {"checks", checks}});
  if (faults > 0) {
    throw std::runtime_error(
        Concat(game.name, " fails ", faults, faults > 1 ? " checks" : " check"));
  }
}

}  // namespace

Command CheckCommand() {
  return {"check", "GAME", "Test a game of your own, and say what to mend", {kJsonFlag}, CheckGame};
}

}  // namespace gridcade::cli
