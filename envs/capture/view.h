// What one player knows of a match, in its team's frame. Every observation and both scripted teams
// are made from this alone, so none can show an opponent who is out of sight.
#pragma once

#include <algorithm>
#include <array>

#include "envs/capture/state.h"

namespace gridcade::capture {

constexpr int CellsBetween(Cell a, Cell b) {
  return std::max(a.x - b.x, b.x - a.x) + std::max(a.y - b.y, b.y - a.y);
}

// Whether a player in this cell of its own frame is the one to be sent back by a touch.
constexpr bool LosesTouch(Cell at, const Team& own, const Team& other) {
  return IsHome(at) ? other.power_steps > 0 : own.power_steps == 0;
}

struct Opponent {
  bool is_seen = false;
  // The rest is unset unless it is.
  bool is_threat = false;
  Cell at;
};

struct View {
  constexpr explicit View(const State& state)
      : View(state, state.teams[TeamOf(state.seats.own)],
             state.teams[1 - TeamOf(state.seats.own)]) {}

  // Calls `visit(cell, whether it is an energizer)`, for both halves.
  void ForEachFood(const auto& visit) const {
    team.dots.ForEach([&](Cell cell) { visit(cell, false); });
    their_dots.ForEach([&](Cell cell) { visit(cell, false); });
    if (team.has_energizer_left) visit(energizer, true);
    if (they_have_energizer_left) visit(Turned(energizer), true);
  }

  const Maze& maze;
  const Team& team;
  int place;  // The player's place in its team.
  const Player& self = team.players[place];
  const Player& teammate = team.players[1 - place];
  Cell energizer;  // The one that the team can eat, if it has it left.
  int steps_left;
  int quiet_steps;

  Cells their_dots;
  bool they_have_energizer_left;
  int their_power_steps;
  int their_points;
  std::array<Opponent, kTeamSize> opponents;

 private:
  constexpr View(const State& state, const Team& own, const Team& other)
      : maze(state.maze),
        team(own),
        place(state.seats.own % kTeamSize),
        energizer(state.energizer),
        steps_left(kMatchSteps - static_cast<int>(state.status.steps)),
        quiet_steps(state.quiet_steps),
        their_dots(Turned(other.dots)),
        they_have_energizer_left(other.has_energizer_left),
        their_power_steps(other.power_steps),
        their_points(other.points) {
    for (int i = 0; i < kTeamSize; ++i) {
      const Cell at = Turned(other.players[i].body.at);
      if (std::min(CellsBetween(at, self.body.at), CellsBetween(at, teammate.body.at)) <=
          kSightCells) {
        opponents[i] = {true, LosesTouch(at, own, other), at};
      }
    }
  }
};

}  // namespace gridcade::capture
