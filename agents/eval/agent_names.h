// What a user's name for an agent means, on the command line and in Python alike.
#pragma once

#include <string>
#include <string_view>

#include "envs/core/registry.h"

namespace gridcade {

// False for a scripted agent, whatever files there are, and true for a path that exists. Throws
// BadFile for one that doesn't, and std::invalid_argument for text that is no path at all.
bool NamesCheckpoint(const std::string& agent);

// The agent that plays when none is named: the expert, or the planner in a game without one.
std::string_view DefaultAgent(const GameEntry& game);

}  // namespace gridcade
