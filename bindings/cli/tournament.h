// What `gridcade eval` does with several agents in a game of two teams.
#pragma once

#include <span>
#include <string>

#include "bindings/cli/command.h"

namespace gridcade::cli {

// Plays every pair, and prints a table, or what --json or --csv asks for. The rules are the
// schedule's alone. An entrant that fails is left out, unless fewer than two would remain.
void RunTournament(const Arguments& arguments, const Schedule& schedule,
                   std::span<const std::string> agents);

}  // namespace gridcade::cli
