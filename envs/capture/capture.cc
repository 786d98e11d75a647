#include "envs/capture/capture.h"

#include <algorithm>
#include <utility>

#include "envs/maze/flood.h"
#include "envs/maze/text.h"

namespace gridcade::capture {
namespace {

using BySeat = std::array<bool, kPlayers>;

void Note(State& state, EventKind kind, int seat, int value) {
  const Cell own = state.player(seat).body.at;
  const Cell at = TeamOf(seat) == 0 ? own : Turned(own);
  state.events.Add(state.status, kind, at.x, at.y, value);
}

void Move(const Maze& maze, Mover& body, Action action) {
  body.BeginStep();
  if (action == 0) return;
  body.heading = static_cast<maze::Direction>(action - 1);
  maze::Walk(maze, body, maze.ExitsOf(body.at));
}

// Calls `visit(first team's seat, second team's seat)` for each pair that shares a cell, or has
// swapped cells.
void ForEachTouch(const State& state, const auto& visit) {
  for (int one = 0; one < kTeamSize; ++one) {
    for (int other = kTeamSize; other < kPlayers; ++other) {
      const Mover& a = state.player(one).body;
      const Mover& b = state.player(other).body;
      const bool swapped = a.at == Turned(b.previous) && a.previous == Turned(b.at);
      if (swapped || a.at == Turned(b.at)) visit(one, other);
    }
  }
}

// Two that swap cells across the border are both ghosts or both Pac-Men, so neither wins.
void BounceAtBorder(State& state) {
  BySeat bounces{};
  ForEachTouch(state, [&](int one, int other) {
    if (IsHome(state.player(one).body.at) != IsHome(state.player(other).body.at)) return;
    bounces[one] = bounces[other] = true;
  });
  for (int seat = 0; seat < kPlayers; ++seat) {
    if (bounces[seat]) state.player(seat).body.at = state.player(seat).body.previous;
  }
}

// Dots fall on the nearest free cells of the half that they came from. Ties go to the first cell.
void DropDots(const State& state, Player& player, Cells& dots) {
  maze::Flood flood(state.maze);
  flood.Start(flood.PlaceOf(player.body.at), maze::kAllExits);
  do {
    flood.CellsAlong(maze::kNorthSouth).Without(dots).ForEach([&](Cell cell) {
      if (player.carried == 0 || IsHome(cell) || cell == state.energizer) return;
      dots.Add(cell);
      --player.carried;
    });
  } while (player.carried > 0 && flood.Grow());
}

void SendBackLosers(State& state) {
  BySeat loses{};
  ForEachTouch(state, [&](int one, int other) {
    const bool first_loses = LosesTouch(state.player(one).body.at, state.teams[0], state.teams[1]);
    loses[first_loses ? one : other] = true;
  });
  for (int seat = 0; seat < kPlayers; ++seat) {
    if (!loses[seat]) continue;
    Player& player = state.player(seat);
    const bool is_ghost = IsHome(player.body.at);
    Note(state, is_ghost ? EventKind::kGhostEaten : EventKind::kPacManCaught, seat, TeamOf(seat));
    if (player.carried > 0) DropDots(state, player, state.teams[TeamOf(seat)].dots);
    player.body = Mover::Placed(kStarts[seat % kTeamSize], maze::kRight);
  }
}

Points BringHome(State& state, int seat) {
  Player& player = state.player(seat);
  if (!IsHome(player.body.at) || player.carried == 0) return 0;
  Note(state, EventKind::kBroughtHome, seat, player.carried);
  state.teams[TeamOf(seat)].points += player.carried;
  return std::exchange(player.carried, 0);
}

// Returns whether it ate a dot.
bool Eat(State& state, int seat) {
  Team& team = state.teams[TeamOf(seat)];
  Player& player = state.player(seat);
  const bool eats_dot = team.dots.Has(player.body.at);
  player.carried += eats_dot;
  team.dots.Remove(player.body.at);
  if (team.has_energizer_left && player.body.at == state.energizer) {
    team.has_energizer_left = false;
    team.power_steps = kPowerSteps;
    Note(state, EventKind::kEnergizerEaten, seat, TeamOf(seat));
  }
  return eats_dot;
}

void BreakStandOff(State& state, bool has_moved_dots) {
  const bool is_quiet =
      !has_moved_dots && state.teams[0].power_steps + state.teams[1].power_steps == 0;
  state.quiet_steps = is_quiet ? state.quiet_steps + 1 : 0;
  if (state.quiet_steps < kMostQuietSteps) return;
  state.quiet_steps = 0;
  for (Team& team : state.teams) team.power_steps = kRushSteps;
}

}  // namespace

void Game::Reset(const Config& config, const Level& level, State& state) {
  if (level.maze.width != kWidth) return Reset(config, GenerateLevel(state.rng.Next()), state);
  state.maze = level.maze;
  state.energizer = level.energizer;
  for (Team& team : state.teams) team.dots = level.dots;
  for (int seat = 0; seat < kPlayers; ++seat) {
    state.player(seat).body = Mover::Placed(kStarts[seat % kTeamSize], maze::kRight);
  }
}

std::array<Points, kPlayers> Game::Step(State& state, std::array<Action, kPlayers> actions) {
  for (int seat = 0; seat < kPlayers; ++seat) {
    Move(state.maze, state.player(seat).body, actions[seat]);
  }
  BounceAtBorder(state);
  std::array<Points, kTeams> scored{};
  for (int seat = 0; seat < kPlayers; ++seat) scored[TeamOf(seat)] += BringHome(state, seat);
  SendBackLosers(state);
  for (Team& team : state.teams) team.power_steps -= team.power_steps > 0;
  bool has_moved_dots = scored[0] + scored[1] > 0;
  for (int seat = 0; seat < kPlayers; ++seat) has_moved_dots |= Eat(state, seat);
  BreakStandOff(state, has_moved_dots);

  const int most_points = std::max(state.teams[0].points, state.teams[1].points);
  if (most_points >= kDotsToWin || state.status.steps >= kMatchSteps) state.status.lives = 0;
  const Points lead = scored[0] - scored[1];
  return {lead, lead, -lead, -lead};
}

int Game::Potential(const State& state, int seat) {
  constexpr int kOwnDot = 40;
  constexpr int kOthersDot = 32;
  constexpr int kColumnTowardsBorder = 2;
  const Player& own = state.player(seat);
  const int others = state.player(seat ^ 1).carried - state.teams[1 - TeamOf(seat)].carried();
  return kOwnDot * own.carried + kOthersDot * others +
         kColumnTowardsBorder * std::min<int>(own.body.at.x, kHalfWidth);
}

void Game::Check(const State& state) {
  const Maze& maze = state.maze;
  Require(maze.width == kWidth && maze.height == kHeight, "the maze has the game's size");
  maze::CheckMaze(maze);
  Require(!maze.WrapsX() && !maze.WrapsY(), "the maze has no tunnel");
  for (const maze::Direction direction : maze::kDirections) {
    Require(Turned(maze.exits[direction]) == maze.exits[Reverse(direction)],
            "the maze is the same when it is turned");
  }
  const Cells corridors = maze.Corridors();
  Require(maze::Reachable(maze, kStarts[0]) == corridors && corridors.Has(kStarts[1]),
          "a way leads from each start to every corridor");
  Require(corridors.Count() > 2 * kDots, "each half has room for its dots");
  Require(corridors.Has(state.energizer) && !IsHome(state.energizer),
          "the energizer is on the other half");
  Require(state.status.steps < kMatchSteps + state.status.over(), "the match ends in time");
  for (const Team& team : state.teams) {
    Require(corridors.HasAll(team.dots) && !team.dots.Has(state.energizer),
            "each dot has a corridor of its own");
    team.dots.ForEach(
        [](Cell dot) { Require(!IsHome(dot), "a team's dots are on the other half"); });
    Require(team.dots.Count() + team.carried() + team.points == kDots, "no dot is lost");
    for (const Player& player : team.players) {
      Require(corridors.Has(player.body.at) && corridors.Has(player.body.previous),
              "each player is in a corridor");
    }
  }
}

}  // namespace gridcade::capture
