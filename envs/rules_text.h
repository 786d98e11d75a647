// The rules in words, for the options that a batch has now.
#pragma once

#include <span>
#include <string>

#include "envs/engine.h"

namespace gridcade {

// For each game of these slots, Description::rules and then a line for each setting that a player
// must know. The slots must exist.
std::string RulesText(const Engine& engine, std::span<const int> slots);

}  // namespace gridcade
