#include "render/maze_terminal.h"

#include "render/maze_view.h"

namespace gridcade::render {

MazeTerminal::MazeTerminal(const maze::Maze& maze, BitRow whole_rows)
    : maze_(maze), spacing_(IsRoomy(maze) ? 1 : 2) {
  constexpr int kBorders = 2;
  int excess = spacing_ == 1 ? maze.height + kBorders - Terminal::kMostLines : 0;
  lines_[0] = 1;
  for (int y = 1; y < maze.height; ++y) {
    const bool fold = excess > 0 && (whole_rows >> y & 1) == 0 && !IsFolded(y - 1) && CanFold(y);
    lines_[y] = lines_[y - 1] + (fold ? 0 : spacing_);
    excess -= fold;
  }
  const bool open = excess > 0 && excess <= kBorders;
  for (int& line : lines_) line -= open;
  size_ = {((maze.width - 1) * spacing_ + 1 + kBorders) * kCellColumns,
           lines_[maze.height - 1] + (open ? 1 : kBorders)};
}

// The row must lead only up and down, and be no wall between the rows on either side.
bool MazeTerminal::CanFold(int y) const {
  if (y + 1 >= maze_.height) return false;
  const maze::Cells corridors = maze_.Corridors();
  const BitRow row = corridors.rows[y];
  const BitRow through = maze_.exits[maze::kUp].rows[y] & maze_.exits[maze::kDown].rows[y];
  const BitRow above = corridors.rows[y - 1] & ~row;
  const BitRow below = corridors.rows[y + 1] & ~row;
  return maze_.exits[maze::kRight].rows[y] == 0 && row == through &&
         (above & (below | below << 1 | below >> 1)) == 0;
}

void MazeTerminal::Pave(Terminal& terminal, maze::Cell cell, unsigned exits, Color paper) const {
  const Rect square = Rect{0, 0, kCellColumns, 1}.Moved(At(cell));
  terminal.Fill(square, paper);
  for (const maze::Direction direction : maze::kDirections) {
    const Point step = StepOf(direction);
    const bool tunnel = !Rect{0, 0, maze_.width, maze_.height}.Has(Point{cell.x, cell.y} + step);
    if ((exits >> direction & 1) != 0 && (tunnel || spacing_ > 1)) {
      terminal.Fill(square.Moved({step.x * kCellColumns, step.y}), paper);
    }
  }
}

}  // namespace gridcade::render
