// Finds which game a dropped file is for. These throw BadFile with the command line's messages.
#pragma once

#include <string>

#include "agents/learn/policy_file.h"

namespace gridcade::web {

// Loads a policy for its own game, or for `shown` if it plays any.
learn::SharedPolicy LoadAnyPolicy(const std::string& path, const GameTable& shown);

// Checks a level, and returns the game that its header names, or else `shown`.
const GameTable& CheckLevelFile(const std::string& path, const GameTable& shown);

}  // namespace gridcade::web
