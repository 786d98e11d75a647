// Pac-Man's state: the level, who is where in it, and the clocks.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "envs/core/events.h"
#include "envs/core/game.h"
#include "envs/maze/mover.h"

namespace gridcade::pacman {

using maze::Cell;
using maze::Cells;
using maze::Direction;
using maze::kCellParts;
using maze::Maze;
using maze::Mover;

inline constexpr int kMaxGhosts = 4;
inline constexpr int kMaxEnergizers = 16;
inline constexpr int kMaxDots = kMaxSide * kMaxSide;

// A house is a block of blank cells, centred just below its door. Ghosts wait in the middle of it.
inline constexpr int kHouseWidth = 5;
inline constexpr int kHouseHeight = 3;
inline constexpr int kHouseDepth = 2;  // Cells from the door down to the middle.

inline constexpr int kMaxFrightSteps = 45;
inline constexpr int kFrightWarningSteps = 14;  // Ghosts are drawn flashing for the last of them.
inline constexpr int kFruitSteps = 70;
inline constexpr int kMaxWaitSteps = 120;
inline constexpr int kMaxPhaseSteps = 150;
inline constexpr int kLastPhase = 7;

// What the fruit pays, by stage from 1. Later stages have the last. Each value is another fruit.
inline constexpr std::array<Points, 13> kFruitPoints = {100,  300,  500,  500,  700,  700, 1000,
                                                        1000, 2000, 2000, 3000, 3000, 5000};

constexpr Points FruitPoints(int stage) {
  return kFruitPoints[std::min<size_t>(stage, kFruitPoints.size()) - 1];
}

// For every cell, the exit that starts a shortest path to one goal: a Direction's two bits.
struct Signposts {
  Cells low;
  Cells high;

  constexpr Direction At(Cell cell) const {
    return static_cast<Direction>(low.Has(cell) + 2 * high.Has(cell));
  }

  constexpr void Point(Cell cell, Direction direction) {
    low.Remove(cell);
    high.Remove(cell);
    low.rows[cell.y] |= (direction & 1U) << cell.x;
    high.rows[cell.y] |= (direction / 2U) << cell.x;
  }

  friend constexpr bool operator==(const Signposts&, const Signposts&) = default;

  void Fields(auto& field) {
    field("low", low);
    field("high", high);
  }
};

struct Level {
  Cell start;  // The player's.
  Cell fruit;
  // The corridor cell at which each ghost first comes out. Eaten ghosts all return to the first.
  std::array<Cell, kMaxGhosts> doors{};
  // With a house, all the doors are its door. Without one, ghosts wait on their doors, harmless.
  bool has_house = false;
  bool wraps_x = false;
  bool wraps_y = false;
  uint8_t num_energizers = 0;
  int16_t num_dots = 0;
  std::array<Cell, kMaxEnergizers> energizers{};
  Maze maze;
  Cells dots;  // The dots at the start of each stage. An energizer is a dot too.
  Signposts homeward;

  // Where a ghost waits to come out at `door`.
  constexpr Cell Den(Cell door) const {
    return {door.x, static_cast<int8_t>(door.y + (has_house ? kHouseDepth : 0))};
  }

  friend constexpr bool operator==(const Level&, const Level&) = default;

  void Fields(auto& field) {
    field("start", start);
    field("fruit", fruit);
    field("doors", doors);
    field("has_house", has_house);
    field("wraps_x", wraps_x);
    field("wraps_y", wraps_y);
    field("num_energizers", num_energizers, 0, kMaxEnergizers);
    field("num_dots", num_dots, 1, kMaxDots);
    field("energizers", energizers);
    field("maze", maze);
    field("dots", dots);
    field("homeward", homeward);
  }
};

// Sets has_house, wraps_x, wraps_y, num_dots and homeward from the other members.
void Survey(Level& level);

// A ghost's index in State::ghosts. They are drawn red, pink, cyan and orange.
enum Role : uint8_t { kChaser, kAmbusher, kFlanker, kShy };

enum class Mode : uint8_t {
  kHunting,
  kFrightened,
  kEaten,    // A pair of eyes on the way to the den.
  kWaiting,  // It is in the den. Several ghosts may share that cell.
  kLeaving,  // It goes from the den to the door, or is about to appear there.
};

// A ghost moves by whole cells: on some steps none, and in late stages on some steps two. The cell
// between those two is the one behind `body.at`, against `body.heading`.
struct Ghost {
  Mover body;                    // Its heading is that of its last move.
  Direction next = maze::kLeft;  // The exit that it will take, chosen when it entered the cell.
  Mode mode = Mode::kWaiting;
  uint8_t progress = 0;  // Parts of a cell saved up towards its next move.
  uint8_t wait = 0;      // Steps until it hunts, while it waits or leaves.

  constexpr bool roams() const { return mode <= Mode::kFrightened; }

  void Fields(auto& field) {
    field("body", body);
    field("next", next, maze::kUp, maze::kRight);
    field("mode", mode, Mode::kHunting, Mode::kLeaving);
    field("progress", progress, 0, kCellParts - 1);
    field("wait", wait, 0, kMaxWaitSteps);
  }
};

// An event is at the player's cell, and its value is the points paid. After kDeath, unless it ends
// the game, and after kStageCleared, everyone is back at the start in the same step.
enum class EventKind : uint8_t {
  kNone,
  kEnergizerEaten,
  kGhostEaten,
  kFruitEaten,
  kDeath,
  kStageCleared,
  kCount
};
inline constexpr int kRecentEvents = 6;

struct State {
  Status status;
  Rng rng;
  Mover player;
  uint8_t num_ghosts = 0;    // The first so many of `ghosts` are in the game.
  uint8_t phase = 0;         // Ghosts scatter in even phases and chase in odd ones.
  uint8_t phase_steps = 0;   // Steps left in this phase. The last phase never ends.
  uint8_t fright_steps = 0;  // Steps left. The phase's clock stops meanwhile.
  uint8_t ghosts_eaten = 0;  // The count restarts with each energizer.
  uint8_t fruit_steps = 0;   // The fruit is at level.fruit while any are left.
  int16_t dots_left = 0;
  uint16_t energizers_left = 0;  // Bit i is set until level.energizers[i] is eaten.
  std::array<Ghost, kMaxGhosts> ghosts{};
  Cells dots;  // Not yet eaten, energizers included.
  Level level;
  RecentEvents<EventKind, kRecentEvents> events;

  constexpr bool scattering() const { return phase % 2 == 0; }
  constexpr std::span<const Ghost> ghosts_in_game() const { return {ghosts.data(), num_ghosts}; }

  void Fields(auto& field) {
    field("status", status);
    field("rng", rng);
    field("player", player);
    field("num_ghosts", num_ghosts, 1, kMaxGhosts);
    field("phase", phase, 0, kLastPhase);
    field("phase_steps", phase_steps, 0, kMaxPhaseSteps);
    field("fright_steps", fright_steps, 0, kMaxFrightSteps);
    field("ghosts_eaten", ghosts_eaten, 0, kMaxGhosts);
    field("fruit_steps", fruit_steps, 0, kFruitSteps);
    field("dots_left", dots_left, 1, kMaxDots);
    field("energizers_left", energizers_left);
    field("ghosts", ghosts);
    field("dots", dots);
    field("level", level);
    field("events", events);
  }
};

}  // namespace gridcade::pacman
