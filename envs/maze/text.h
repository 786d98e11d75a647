// Mazes as text. Each character of the picture is a cell, and its strokes are the cell's exits.
// Lines below the picture mark cells by (column, row), counted from 0 at the picture's top left:
//
//   ┌─┬─┐        ┌─┬─o        #######
//   ├─┴─┤        ├─┴─┤        #....o#
//   └───┘        └─P─┘        #.###.#
//   player 2,2                #..P..#
//   energizer 4,0             #######
//
// A mark's letter may stand in the picture instead, as may '.' for a plain corridor. Such a cell
// joins the strokes that point at it and the letters beside it. '·' is a blank that is not trimmed,
// for margins. A picture with no strokes draws its walls, and all other cells join each other.
// An exit that leaves the picture comes back in on the far side.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "envs/core/level_text.h"
#include "envs/maze/drawing.h"
#include "envs/maze/maze.h"

namespace gridcade::maze {

inline constexpr int kMaxCells = kMaxSide * kMaxSide;

// Ends a message about a fault that comes of taking strokes for walls.
inline constexpr const char* kStrokesHint = " (strokes are corridors; '#' draws walls)";

// A game lists the marks that it knows, and refers to each by its index in that list.
struct MarkKind {
  std::string_view name;  // Lower case and '_'.
  char32_t letter = 0;    // 0 if it has none.
  int max_cells = kMaxCells;
  // In a wall, this character marks the cell above it. The room below it becomes wall, and may hold
  // only this kind's marks, which are dropped. 0 if the kind has no door.
  char32_t door = 0;
};

struct Mark {
  int kind = 0;
  Cell cell;
};

class MazeText {
 public:
  // Takes a file's bytes. Throws std::invalid_argument with the line, column and cause. Afterwards
  // the maze passes CheckMaze, and every mark is on a cell with an exit.
  MazeText(std::string_view text, std::string_view game, std::span<const MarkKind> kinds);

  const Maze& maze() const { return maze_; }
  // Whether it is drawn with walls rather than strokes.
  bool walled() const { return drawing_.walled(); }
  // The cells typed as '.'.
  const Cells& dots() const { return dots_; }
  // The cells typed as spaces or '_' between walls.
  const Cells& spaces() const { return spaces_; }
  // The cells with a mark: letters in reading order, then those in lines, then those of doors.
  std::vector<Cell> Marked(int kind) const;

  // Throws std::invalid_argument if a way leads from `start` out through a row of the wrong length.
  void CheckOutline(Cell start) const;

  // Throws std::invalid_argument that points at a cell of the picture.
  [[noreturn]] void FailAtCell(Cell cell, const std::string& cause) const;
  // Throws std::invalid_argument that points at where Marked(kind)[index] was written.
  [[noreturn]] void FailAtMark(int kind, int index, const std::string& cause) const;

 private:
  struct WrittenMark {
    Cell cell;
    int line;
    int x;  // An index into that line.
  };

  void ReadLetters(std::span<const MarkKind> kinds);
  void JoinStrokes();
  void JoinLetters();
  void ReadMarkLine(LevelRow row, std::span<const MarkKind> kinds);
  void ReadDoors(int kind, const MarkKind& passer);
  void MarkAboveDoor(int kind, Cell left, Cell right);
  void CheckMarks(std::span<const MarkKind> kinds) const;

  Drawing drawing_;
  Maze maze_;
  Cells letters_;  // Corridors that are not drawn with strokes.
  Cells dots_;
  Cells spaces_;
  std::vector<std::vector<WrittenMark>> marks_;  // Indexed by kind.
};

// Text that MazeText reads back as the same maze, with each kind's marks in the same order.
std::string WriteMazeText(const Maze& maze, std::span<const Mark> marks, std::string_view game,
                          std::span<const MarkKind> kinds);

// "10,18", as in a line of marks.
std::string ToString(Cell cell);

constexpr bool Inside(const Maze& maze, Cell cell) {
  return cell.x < maze.width && cell.y < maze.height;
}

// Requires that exits lie inside the maze's size and are mutual. A game's Check calls it.
void CheckMaze(const Maze& maze);

}  // namespace gridcade::maze
