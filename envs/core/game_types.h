// Every rules version of every game as a type, for code that is a template over the game.
#pragma once

#include "envs/core/game.h"

// CMake writes it. It defines GRIDCADE_NEWEST_GAMES.
#include "envs/each_game.h"

namespace gridcade {

template <class... Games>
struct GameList {
  template <template <class...> class List>
  using As = List<Games...>;

  static constexpr void ForEach(const auto& visit) { (visit(Games{}), ...); }

  template <class... Others>
  constexpr GameList<Games..., Others...> operator+(GameList<Others...> /*others*/) const {
    return {};
  }
};

// Oldest first.
template <class G>
constexpr auto VersionsUpTo() {
  if constexpr (requires { typename G::Previous; }) {
    static_assert(G::kDescription.rules_version > G::Previous::kDescription.rules_version);
    return VersionsUpTo<typename G::Previous>() + GameList<G>();
  } else {
    return GameList<G>();
  }
}

template <class... Games>
using VersionsOf = decltype((GameList<>() + ... + VersionsUpTo<Games>()));

template <template <class...> class List>
using GamesIn = VersionsOf<GRIDCADE_NEWEST_GAMES>::As<List>;

// Calls `visit(G{})` with the game and version that has this description.
void VisitGame(const Description& game, const auto& visit) {
  GamesIn<GameList>::ForEach([&]<class G>(G type) {
    if (G::kDescription.name == game.name && G::kDescription.rules_version == game.rules_version) {
      visit(type);
    }
  });
}

}  // namespace gridcade
