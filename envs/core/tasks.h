// The named tasks. Each is one version of a game with some options fixed, under an id of its own:
// it keeps something from the agent, or follows a published protocol. A released task never
// changes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "envs/core/game_table.h"

namespace gridcade {

// A copy of its game's table for each task whose game is built.
std::span<const GameTable> AllTasks();

// Turns an id of MinAtar's or gymnax's into ours, and leaves other text alone. Both are folded.
std::string WithoutPublishedId(std::string_view typed);

// Whether folded text names a task or a family of them, or is a published id.
bool IsTaskName(std::string_view typed);

}  // namespace gridcade
