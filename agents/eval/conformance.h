// Checks that a game keeps what the core relies on and a compiler can't see.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "envs/core/game_table.h"

namespace gridcade {

struct Finding {
  std::string_view claim;  // "a seed fixes an episode"
  std::string fault;       // What is wrong, and what to mend. Empty if the claim holds.
};

// It stops after a fault that would make further play unsafe.
std::vector<Finding> CheckConformance(const GameTable& game);

}  // namespace gridcade
