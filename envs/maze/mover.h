// Something that walks a maze a cell at a time, and how the player's actions steer it.
#pragma once

#include "envs/maze/maze.h"

namespace gridcade::maze {

inline constexpr int kCellParts = 32;  // Enemies' speeds are in these parts of a cell, each step.

struct Mover {
  Cell at;
  Cell previous;  // Where it was when the step began. Frames are drawn between the two.
  Direction heading = kLeft;

  // A mover that has not come from anywhere, so that no frame shows it sliding in.
  static constexpr Mover Placed(Cell cell, Direction facing) { return {cell, cell, facing}; }

  constexpr void BeginStep() { previous = at; }

  void Fields(auto& field) {
    field("at", at);
    field("previous", previous);
    field("heading", heading, kUp, kRight);
  }
};

// Takes the action's turn if it is one of `exits`, a mask as from Maze::ExitsOf. Otherwise the turn
// is dropped and the old heading goes on.
constexpr void Steer(Mover& mover, unsigned exits, Action action) {
  const bool turns = ((exits << 1) >> action) & 1;
  mover.heading = static_cast<Direction>(Select(turns, action - 1, mover.heading));
}

// The cell ahead of a mover if the way is open, or else its own.
constexpr Cell Ahead(const Maze& maze, const Mover& mover, bool open) {
  return maze.Wrap(mover.at.x + open * StepX(mover.heading),
                   mover.at.y + open * StepY(mover.heading));
}

// Where a step with no turn leads.
constexpr Cell Ahead(const Maze& maze, const Mover& mover) {
  return Ahead(maze, mover, maze.HasExit(mover.at, mover.heading));
}

// Moves one cell ahead if that is one of `exits`.
constexpr void Walk(const Maze& maze, Mover& mover, unsigned exits) {
  mover.at = Ahead(maze, mover, (exits >> mover.heading) & 1);
}

// The player's whole step.
constexpr void SteerAndWalk(const Maze& maze, Mover& mover, Action action) {
  const unsigned exits = maze.ExitsOf(mover.at);
  mover.BeginStep();
  Steer(mover, exits, action);
  Walk(maze, mover, exits);
}

}  // namespace gridcade::maze
