// Flood fill on a maze's bit rows. A whole frontier moves in a few vector operations, so no table
// of distances has to be built when the level changes.
#pragma once

#include <algorithm>
#include <array>

#include "envs/maze/maze.h"

namespace gridcade::maze {

// `cells` and every cell that has an exit into one of them.
constexpr Cells Spread(const Maze& maze, const Cells& cells) {
  std::array<BitRow, kMaxSide + 2> padded{};  // Row y is at y + 1, between the rows that wrap.
  std::copy(cells.rows.begin(), cells.rows.end(), padded.begin() + 1);
  padded[0] = cells.rows[maze.height - 1];
  padded[maze.height + 1] = cells.rows[0];

  const int last_x = maze.width - 1;
  Cells result;
  for (int y = 0; y < kMaxSide; ++y) {
    const BitRow row = cells.rows[y];
    result.rows[y] = row | (maze.exits[kUp].rows[y] & padded[y]) |
                     (maze.exits[kDown].rows[y] & padded[y + 2]) |
                     (maze.exits[kLeft].rows[y] & (row << 1 | row >> last_x)) |
                     (maze.exits[kRight].rows[y] & (row >> 1 | row << last_x));
  }
  return result;
}

// The cells that some path joins to `start`, which is one of them.
constexpr Cells Reachable(const Maze& maze, Cell start) {
  Cells reached;
  reached.Add(start);
  for (Cells before; reached != before;) {
    before = reached;
    reached = Spread(maze, reached);
  }
  return reached;
}

}  // namespace gridcade::maze
