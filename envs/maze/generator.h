// Carves mazes that look drawn. It lays a lattice of straight roads at uneven spacing, and then
// takes roads out so that the blocks between them merge into walls shaped like I, L, T and S.
#pragma once

#include "envs/base/rng.h"
#include "envs/maze/maze.h"

namespace gridcade::maze {

struct Plan {
  // Gives the size, and corridors that must stay. A corridor that stops short is continued straight
  // on to the next junction. The maze wraps only where this one does.
  Maze laid;
  // Cells that gain no exit beyond those in `laid`. They must not cut the field in two.
  Cells reserved;
  // Makes the right half mirror the left. `laid`, `reserved` and `columns` must do so too.
  bool mirrored = false;
  // Columns and rows that the lattice must have, beyond those of `laid`, a bit for each.
  BitRow columns = 0;
  BitRow rows = 0;
  // A new road is at least this many cells from any parallel one.
  int road_spacing = 2;
  // How many of the lattice's blocks may merge into one wall. More gives fewer junctions.
  int max_wall_blocks = 4;
  // Whether a part of the maze may hang from the rest by a single road, which makes it a trap.
  bool pockets = true;
};

// Opens `length` steps of straight corridor, around the edges if need be.
constexpr void LayCorridor(Maze& maze, Cell from, Direction direction, int length) {
  for (int step = 0; step < length; ++step) {
    maze.Join(from, direction);
    from = maze.Neighbour(from, direction);
  }
}

// A connected maze whose only dead ends are laid corridors that run into reserved cells. The field
// must be at least 2 x 2. Allocates nothing.
Maze Generate(const Plan& plan, Rng& rng);

}  // namespace gridcade::maze
