// Where a maze's cells are in the terminal.
//
// A cell is two characters wide, which is about square, and blank cells are the walls. A maze that
// is not roomy is spread to twice the size, to make room for them. In one that is a little too
// tall, rows that only lengthen corridors share a line with the row above, and if that is
// not enough, the top and bottom walls go.
#pragma once

#include <array>

#include "envs/maze/maze.h"
#include "render/terminal.h"

namespace gridcade::render {

class MazeTerminal {
 public:
  static constexpr int kCellColumns = 2;

  // Row y keeps a line of its own if bit y of `whole_rows` is set.
  explicit MazeTerminal(const maze::Maze& maze, BitRow whole_rows = 0);

  Size size() const { return size_; }
  Point At(maze::Cell cell) const {
    return {(1 + cell.x * spacing_) * kCellColumns, lines_[cell.y]};
  }
  // Whether a row is on the line of the row above.
  bool IsFolded(int y) const { return y > 0 && y < maze_.height && lines_[y] == lines_[y - 1]; }

  // Fills a cell, and the gaps and tunnels that its exits in the mask `exits` lead through.
  void Pave(Terminal& terminal, maze::Cell cell, unsigned exits, Color paper) const;

 private:
  bool CanFold(int y) const;

  const maze::Maze& maze_;
  int spacing_;
  std::array<int, kMaxSide> lines_{};
  Size size_;
};

}  // namespace gridcade::render
