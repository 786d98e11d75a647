// The picture in a maze's file as a grid of characters, and where each of them was typed.
#pragma once

#include <cstdint>
#include <vector>

#include "envs/core/level_text.h"
#include "envs/maze/maze.h"

namespace gridcade::maze {

inline constexpr char32_t kWall = U'#';

class Drawing {
 public:
  Drawing() = default;
  // Takes at least one row, with no blank one at either end. Drops their shared indentation, and
  // the spaces that part cells as in "# . . #". Throws std::invalid_argument if the grid is too
  // large, or if a row of a picture with walls is out of line with the others.
  Drawing(std::vector<LevelRow> rows, bool walled);

  bool walled() const { return walled_; }
  int8_t width() const { return width_; }
  int8_t height() const { return static_cast<int8_t>(rows_.size()); }

  // A space beyond the end of a row.
  char32_t At(Cell cell) const;
  int LineOf(Cell cell) const { return rows_[cell.y].line; }
  // The cell's index in its line.
  int IndexOf(Cell cell) const { return indent_ + cell.x * step_; }

  // Rows may differ in length, since an outline need not be square and editors trim the spaces that
  // end a tunnel. Throws std::invalid_argument if any other gap that this leaves is in `corridors`.
  void CheckOutline(const Cells& corridors) const;

 private:
  void Measure();
  void CheckSpacing() const;
  void CheckFirstRow() const;
  void CheckLengths() const;
  // These give the first cell that is drawn in a row, and the one after the last.
  int Begin(int y) const;
  int End(int y) const;
  bool IsWall(int x, int y) const;
  // The commonest End, and the greater of two that tie.
  int UsualEnd() const;
  [[noreturn]] void FailForLength(int y) const;

  std::vector<LevelRow> rows_;
  bool walled_ = false;
  int indent_ = 0;
  int step_ = 1;  // Characters from one cell to the next.
  int8_t width_ = 0;
};

}  // namespace gridcade::maze
