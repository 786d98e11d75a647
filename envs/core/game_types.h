// The games as types, for code that is a template over the game.
#pragma once

#include <string_view>

#include "envs/each_game.h"

namespace gridcade {

template <template <class...> class List>
using GamesIn = List<GRIDCADE_GAME_TYPES>;

template <class... Games>
struct GameList {
  static void ForEach(const auto& visit) { (visit(Games{}), ...); }
};

// Calls `visit(G{})` with the game that has this description.
void VisitGame(const Description& game, const auto& visit) {
  GamesIn<GameList>::ForEach([&]<class G>(G type) {
    if (G::kDescription.name == game.name) visit(type);
  });
}

}  // namespace gridcade
