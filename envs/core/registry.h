// The tables of every game, built in or loaded, and the games by name.
#pragma once

#include <atomic>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "envs/core/game_table.h"

namespace gridcade {

// The tables of one kind: a GameTable for every version of every game, and likewise the tables of
// experts and of scenes. One thread may add while others read, and a table never moves.
template <class Table>
class Registry {
 public:
  // It is never freed, since threads may outlast the statics.
  static Registry& Get() {
    static Registry& registry = *new Registry();
    return registry;
  }

  std::span<const Table> all() const { return {tables_.data(), size_}; }

  // Null if the game has none.
  const Table* Find(const Description& game) const {
    for (const Table& table : all()) {
      const Description& known = table.description;
      if (known.name == game.name && known.rules_version == game.rules_version) return &table;
    }
    return nullptr;
  }

  void Add(Table table) {
    if (size_ == kCapacity) throw std::invalid_argument("too many games are loaded");
    tables_.push_back(std::move(table));
    ++size_;
  }

 private:
  static constexpr size_t kCapacity = 1024;

  Registry() {
    tables_.reserve(kCapacity);
    AddBuiltIn(*this);
  }

  std::vector<Table> tables_;
  std::atomic<size_t> size_ = 0;
};

// cmake/games.cmake writes it, for each kind of table.
void AddBuiltIn(Registry<GameTable>& games);

// Every version of every game.
inline std::span<const GameTable> AllGames() { return Registry<GameTable>::Get().all(); }
inline const GameTable& TableOf(const Description& game) {
  return *Registry<GameTable>::Get().Find(game);
}

// Every version of every game, and then the tasks.
std::vector<const GameTable*> GamesAndTasks();
// The name is empty for a game that has no family.
std::string_view FamilyOf(const GameTable& game);

// The game's channels, and any last one that the core adds.
std::vector<Named> ChannelsOf(const Description& game);

// The events have the order of EventCounts. One without a name is not reported.
std::vector<Named> EventsOf(const Description& game);

// "pacman has actions 0-4 (noop, up, left, down, right)"
std::string ActionsOf(const Description& game);

// Throws std::invalid_argument if one of the games already has this one's name or title.
void RequireNew(const Description& game, std::span<const GameTable> games);

inline constexpr std::string_view kHowToLoad =
    "To load a game of your own, call gridcade.load_game(FOLDER) or set GRIDCADE_LOAD=FOLDER.";

// Takes a name or an id, as people type them: "pacman", "Pac-Man", "PacMan-v0". Without a version
// it is the newest. It also takes published ids, such as "Breakout-MinAtar". Throws
// std::invalid_argument, which lists the games.
const GameTable& FindGame(std::string_view name);

// A task and its game have the same checkpoints and replays. Either name may join several games.
bool HaveSameRules(std::string_view one, std::string_view other);

// The newest version of each game of a family, such as "minatar". For an empty name, of each game
// that has no family. Empty if there is no such family.
std::vector<std::string> GamesOfFamily(std::string_view family);

// Replaces each family's name by its games, and each game's name by the one that FindGame gives.
std::vector<std::string> GamesNamed(std::span<const std::string> names);

}  // namespace gridcade
