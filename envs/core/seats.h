// What the state of a game of several players has of them, as its member `seats`. The core keeps
// it.
//
// Seats are numbered team by team. Every player has a copy of the whole state, which differs from
// the others' only in `own` and in status.score. So Observe shows what the player `own` sees, and
// an expert plays that seat.
#pragma once

#include <array>
#include <cstdint>

#include "envs/spaces/status.h"

namespace gridcade {

template <int Players>
struct Seats {
  static_assert(Players >= 2 && Players <= kMaxPlayers);

  std::array<int64_t, Players> scores{};
  std::array<Action, Players> actions{};  // The last step's actions.
  int8_t own = 0;

  void Fields(auto& field) {
    field("scores", scores, -Status::kMaxScore, Status::kMaxScore);
    field("actions", actions);
    field("own", own, 0, Players - 1);
  }
};

constexpr void TakeSeat(auto& state, int seat) {
  state.seats.own = static_cast<int8_t>(seat);
  state.status.score = state.seats.scores[seat];
}

}  // namespace gridcade
