// Reads the level text in files that Gridcade 0.1.0 stored.
#pragma once

#include <string>
#include <string_view>

#include "envs/core/options.h"

namespace gridcade {

// The replays, pickles and checkpoints of 0.1.0 hold a level's text as it was typed, and some such
// text is now refused or means another level. Returns the canonical text of the level that 0.1.0
// played; canonical text comes back unchanged. Throws std::invalid_argument where 0.1.0 did.
std::string UpgradeStoredLevel(std::string_view game_name, std::string_view text);

// Upgrades the level among the options of a file that 0.1.0 stored.
inline Options UpgradeStoredOptions(std::string_view game_name, Options options) {
  if (const auto level = options.find("layout_text"); level != options.end()) {
    level->second = UpgradeStoredLevel(game_name, level->second);
  }
  return options;
}

}  // namespace gridcade
