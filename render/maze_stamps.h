// A maze in obs="rgb". A cell has 3 x 3 pixels of its own, and to its right and below them a line
// that is open where the cell has that exit.
#pragma once

#include <array>

#include "envs/maze/maze.h"
#include "render/rgb_obs.h"

namespace gridcade::render {

inline constexpr Stamp kCellStamp = 0xeee0;
inline constexpr Stamp kRightExitStamp = 0x1110;
inline constexpr Stamp kDownExitStamp = 0x000e;
inline constexpr Stamp kCentreStamp = 0x0400;
inline constexpr Stamp kPlusStamp = 0x4e40;
inline constexpr Stamp kCrossStamp = 0xa4a0;
// Each Direction has the middle pixel of that side of a cell.
inline constexpr std::array<Stamp, 4> kSideStamps = {0x4000, 0x0800, 0x0040, 0x0200};

constexpr Point StampCorner(maze::Cell cell) { return Point{cell.x, cell.y} * kStampSide; }

// Layers for RgbObs::DrawCells.
template <Stamp Shape>
auto LayerOf(const maze::Cells& cells, Ink ink) {
  return CellLayer<Shape>([&cells](int y) { return cells.rows[y]; }, ink);
}
inline auto CorridorLayer(const maze::Maze& maze, Ink ink) {
  return CellLayer<kCellStamp>(
      [&exits = maze.exits](int y) {
        return exits[0].rows[y] | exits[1].rows[y] | exits[2].rows[y] | exits[3].rows[y];
      },
      ink);
}

// A whole cell, with a pixel of another ink on the side that it faces.
inline void StampWalker(RgbObs& image, maze::Cell cell, maze::Direction facing, Ink body,
                        Ink face) {
  image.Draw(StampCorner(cell), kCellStamp, body);
  image.Draw(StampCorner(cell), kSideStamps[facing], face);
}

}  // namespace gridcade::render
