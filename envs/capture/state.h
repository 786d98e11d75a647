// All that a match holds. Each team's places are in its own frame, in which its home is the left
// half. The maze is the same in both frames, so the rules can't favour a side.
#pragma once

#include <array>
#include <cstdint>

#include "envs/core/events.h"
#include "envs/maze/mover.h"

namespace gridcade::capture {

using maze::Cell;
using maze::Cells;
using maze::Maze;
using maze::Mover;

inline constexpr int kWidth = 24;
inline constexpr int kHeight = 13;
inline constexpr int kHalfWidth = kWidth / 2;
inline constexpr int kTeams = 2;
inline constexpr int kTeamSize = 2;
inline constexpr int kPlayers = kTeams * kTeamSize;

inline constexpr int kDots = 24;  // Each half has this many.
inline constexpr int kDotsToWin = kDots - 2;
inline constexpr int kMatchSteps = 300;
inline constexpr int kPowerSteps = 40;
// After so many quiet steps, both teams get power for a while. Without it, two teams that bar each
// other's way stay so to the end.
inline constexpr int kMostQuietSteps = 40;
inline constexpr int kRushSteps = 20;
inline constexpr int kSightCells = 5;  // Across plus down.

// Indexed by a player's place in its team.
inline constexpr std::array<Cell, kTeamSize> kStarts = {{{0, 0}, {0, kHeight - 1}}};

constexpr int TeamOf(int seat) { return seat / kTeamSize; }
constexpr bool IsHome(Cell cell) { return cell.x < kHalfWidth; }

// Converts a cell from one team's frame to the other's.
constexpr Cell Turned(Cell cell) {
  return {static_cast<int8_t>(kWidth - 1 - cell.x), static_cast<int8_t>(kHeight - 1 - cell.y)};
}
constexpr Cells Turned(const Cells& cells) {
  Cells turned;
  for (int y = 0; y < kHeight; ++y) {
    BitRow row = cells.rows[y];
    row = (row >> 1 & 0x55555555) | (row & 0x55555555) << 1;
    row = (row >> 2 & 0x33333333) | (row & 0x33333333) << 2;
    row = (row >> 4 & 0x0f0f0f0f) | (row & 0x0f0f0f0f) << 4;
    turned.rows[kHeight - 1 - y] = (row & 0xff) << 16 | (row & 0xff00) | (row >> 16 & 0xff);
  }
  return turned;
}
static_assert(Turned(Cells{{1}}).Has(Turned(Cell{0, 0})));

// The dots and the energizer are those of the right half. The default level has no maze, and stands
// for one that is generated from the episode's seed.
struct Level {
  Maze maze;
  Cells dots;
  Cell energizer;
};

struct Player {
  Mover body;
  uint8_t carried = 0;

  void Fields(auto& field) {
    field("body", body);
    field("carried", carried, 0, kDots);
  }
};

struct Team {
  std::array<Player, kTeamSize> players;
  Cells dots;  // The team can eat these dots and the energizer, on the other's half.
  bool has_energizer_left = true;
  uint8_t power_steps = 0;
  uint8_t points = 0;

  constexpr int carried() const { return players[0].carried + players[1].carried; }

  void Fields(auto& field) {
    field("players", players);
    field("dots", dots);
    field("has_energizer_left", has_energizer_left);
    field("power_steps", power_steps, 0, kPowerSteps);
    field("points", points, 0, kDots);
  }
};

// An event's place is in the first team's frame. Its value is the dots brought home, or else the
// team of the player who ate or was sent back.
enum class EventKind : uint8_t {
  kNone,
  kBroughtHome,
  kEnergizerEaten,
  kPacManCaught,
  kGhostEaten,
  kCount
};

struct State {
  Rng rng;
  Status status;
  Seats<kPlayers> seats;
  std::array<Team, kTeams> teams;
  Maze maze;
  Cell energizer;
  uint8_t quiet_steps = 0;  // Steps with no dot eaten or brought home, and no team in power.
  RecentEvents<EventKind, 6> events;

  constexpr Player& player(int seat) { return teams[TeamOf(seat)].players[seat % kTeamSize]; }
  constexpr const Player& player(int seat) const {
    return teams[TeamOf(seat)].players[seat % kTeamSize];
  }

  void Fields(auto& field) {
    field("rng", rng);
    field("status", status);
    field("seats", seats);
    field("teams", teams);
    field("maze", maze);
    field("energizer", energizer);
    field("quiet_steps", quiet_steps, 0, kMostQuietSteps - 1);
    field("events", events);
  }
};

}  // namespace gridcade::capture
