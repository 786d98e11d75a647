// How a fish chooses its way at a junction.
#pragma once

#include <algorithm>

#include "envs/crush_roller/level.h"

namespace gridcade::crush_roller {

// One end of a path: a place, and the exits by which the path may leave or enter it.
struct PathEnd {
  Mover mover;
  unsigned exits;
};

// Those of `from.exits` that begin a shortest path to `to`, or none if there is no path. A path
// doesn't pass through either end. One that is a single move needs only to be in `from.exits`.
unsigned ShortestExits(const Level& level, const PathEnd& from, const PathEnd& to);

// The exits ahead of a fish that begin a shortest path to the player, if any does.
unsigned ChasingExits(const Level& level, const Mover& fish, const Mover& player);

// The exits ahead that begin a shortest path to another side of the player than `leader` reaches.
unsigned FlankingExits(const Level& level, const Mover& fish, const Mover& player,
                       const Mover& leader);

// Columns plus rows between two cells, around the edges where the level wraps.
constexpr int Separation(const Level& level, Cell one, Cell other) {
  const auto gap = [](int difference, int size, bool wraps) {
    const int direct = std::max(difference, -difference);
    return std::min(direct, wraps ? size - direct : size);
  };
  return gap(one.x - other.x, level.maze.width, level.wraps_x) +
         gap(one.y - other.y, level.maze.height, level.wraps_y);
}

}  // namespace gridcade::crush_roller
