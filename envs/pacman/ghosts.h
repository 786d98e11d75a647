// What each ghost aims for, which exit it takes and how fast it goes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "envs/pacman/difficulty.h"
#include "envs/pacman/state.h"

namespace gridcade::pacman {

inline constexpr int kAmbushCells = 4;
inline constexpr int kFlankCells = 2;
inline constexpr int kShyCells = 8;
inline constexpr int kTunnelCells = 3;  // A tunnel reaches this far in from an exit that wraps.

// May lie in a wall, or outside the maze.
struct Target {
  int x;
  int y;

  friend constexpr bool operator==(Target, Target) = default;
};

constexpr Target Choose(bool condition, Target yes, Target no) {
  return {maze::Select(condition, yes.x, no.x), maze::Select(condition, yes.y, no.y)};
}

// The chaser's is the top right, the ambusher's the top left, the flanker's the bottom right.
constexpr Target CornerOf(const Maze& maze, Role role) {
  return {role == kChaser || role == kFlanker ? maze.width - 1 : 0,
          role == kFlanker || role == kShy ? maze.height - 1 : 0};
}

constexpr Target ChaseTarget(const State& state, Role role) {
  const Mover& player = state.player;
  const auto ahead = [&](int cells) {
    return Target{player.at.x + cells * maze::StepX(player.heading),
                  player.at.y + cells * maze::StepY(player.heading)};
  };
  if (role == kChaser) return ahead(0);
  if (role == kAmbusher) return ahead(kAmbushCells);
  if (role == kFlanker) {
    const Target pivot = ahead(kFlankCells);
    const Cell chaser = state.ghosts[kChaser].body.at;
    return {2 * pivot.x - chaser.x, 2 * pivot.y - chaser.y};
  }
  const int dx = player.at.x - state.ghosts[kShy].body.at.x;
  const int dy = player.at.y - state.ghosts[kShy].body.at.y;
  const bool far = dx * dx + dy * dy >= kShyCells * kShyCells;
  return Choose(far, ahead(0), CornerOf(state.level.maze, kShy));
}

constexpr Target TargetOf(const State& state, Role role) {
  return Choose(state.scattering(), CornerOf(state.level.maze, role), ChaseTarget(state, role));
}

// Every exit but the way back, or that one in a dead end. A mask, as from Maze::ExitsOf.
constexpr unsigned OnwardExits(unsigned exits, Direction heading) {
  const unsigned onward = exits & ~(1U << maze::Reverse(heading));
  return onward != 0 ? onward : exits;
}

// The exit whose next cell is nearest the target in a straight line, which is the one that gains
// the most ground along its own axis. Ties go up, left, down, right.
constexpr Direction NearestExit(unsigned exits, Cell from, Target target) {
  constexpr int kOpen = 1 << 16;  // Outweighs any gain.
  const int dx = target.x - from.x;
  const int dy = target.y - from.y;
  const auto rank = [&](Direction direction, int gain) {
    return static_cast<int>((exits >> direction) & 1) * kOpen + 4 * gain + (3 - direction);
  };
  const int best = std::max(std::max(rank(maze::kUp, -dy), rank(maze::kLeft, -dx)),
                            std::max(rank(maze::kDown, dy), rank(maze::kRight, dx)));
  return static_cast<Direction>(3 - (best & 3));
}

inline constexpr int kExitDraws = 12;  // Any number of exits divides it.

// Each of `exits` for an equal share of the draws in [0, kExitDraws).
inline Direction RandomExit(unsigned exits, int draw) {
  static constexpr auto kPicks = [] {
    std::array<std::array<Direction, kExitDraws>, 16> picks{};
    for (unsigned mask = 1; mask < picks.size(); ++mask) {
      unsigned rest = 0;
      for (Direction& pick : picks[mask]) {
        if (rest == 0) rest = mask;
        pick = static_cast<Direction>(std::countr_zero(rest));
        rest &= rest - 1;
      }
    }
    return picks;
  }();
  return kPicks[exits][draw];
}

constexpr bool InTunnel(const Maze& maze, Cell cell) {
  const auto by_edge = [](int at, int size) { return std::min(at, size - 1 - at) < kTunnelCells; };
  return (maze.HasExit({0, cell.y}, maze::kLeft) && by_edge(cell.x, maze.width)) ||
         (maze.HasExit({cell.x, 0}, maze::kUp) && by_edge(cell.y, maze.height));
}

// The speed of a ghost that hunts, outside tunnels.
constexpr int FullSpeed(const State& state, Role role) {
  const bool hurries = role == kChaser && state.dots_left * kHurryShare <= state.level.num_dots;
  return HuntingSpeed(state.status.stage) + hurries * kHurrySpeed;
}

// The ghost must be one that roams.
constexpr int SpeedOf(const State& state, Role role) {
  const Ghost& ghost = state.ghosts[role];
  const bool slow = (ghost.mode == Mode::kFrightened) | InTunnel(state.level.maze, ghost.body.at);
  return maze::Select(slow, kSlowSpeed, FullSpeed(state, role));
}

}  // namespace gridcade::pacman
