// The games by name and rules version. cmake/games.cmake finds them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "envs/core/slots.h"

namespace gridcade {

struct GameEntry {
  const Description& description;
  std::unique_ptr<Slots> (*make_slots)(const EnvSettings& settings, PainterFactory make_painter);
  // The text of a generated level. Null for a game without levels.
  std::string (*level_text)(uint64_t number) = nullptr;
  // The text of the level that a file holds, as it was understood. Null without level files.
  std::string (*reread_level)(std::string_view text) = nullptr;
  std::string_view built_in_level;
  // The shortest that finds it: "pacman" for the newest version, and "pacman-v0" for an older one.
  std::string name;

  bool newest() const { return name == description.name; }
  bool has_levels() const { return level_text != nullptr; }
  bool has_level_files() const { return reread_level != nullptr; }
  // "Gridcade/PacMan-v0"
  std::string id() const;
};

// Every version of every game.
std::span<const GameEntry> AllGames();

// The game's channels, and the last one that the core adds.
std::vector<Named> ChannelsOf(const Description& game);

// In the order of EventCounts. One without a name is not reported.
std::vector<Named> EventsOf(const Description& game);

// "pacman has actions 0-4 (noop, up, left, down, right)"
std::string ActionsOf(const Description& game);

// Takes a name or an id, as people type them: "pacman", "Pac-Man", "PacMan-v0". Without a version
// it is the newest. Throws std::invalid_argument, which lists the games.
const GameEntry& FindGame(std::string_view name);

}  // namespace gridcade
