// Flood fill over both layers of a level.
#pragma once

#include <array>

#include "envs/crush_roller/boards.h"
#include "envs/crush_roller/level.h"

namespace gridcade::crush_roller {

// A set of places, as the cells from which they lead on along each axis. A plain road's cell is in
// both boards, and each layer of a crossing is in one.
template <class Board>
struct Wave {
  Board north_south;
  Board east_west;

  GRIDCADE_RULE bool Any() const { return (north_south | east_west).Any(); }
  GRIDCADE_RULE Wave operator|(const Wave& other) const {
    return {north_south | other.north_south, east_west | other.east_west};
  }
  GRIDCADE_RULE Wave operator&(const Wave& other) const {
    return {north_south & other.north_south, east_west & other.east_west};
  }
  GRIDCADE_RULE Wave Without(const Wave& other) const {
    return {north_south.Without(other.north_south), east_west.Without(other.east_west)};
  }
};

// A level's roads as boards.
template <class Board>
class Network {
 public:
  GRIDCADE_RULE explicit Network(const Level& level)
      : maze_(level.maze),
        up_(maze_.exits[maze::kUp]),
        left_(maze_.exits[maze::kLeft]),
        down_(maze_.exits[maze::kDown]),
        right_(maze_.exits[maze::kRight]),
        decks_(level.decks) {}

  // Stops waves from leaving a cell by some of its exits. They can still come in there.
  GRIDCADE_RULE void Close(const Board& cell, unsigned exits) {
    up_ = up_.Without(cell.If(exits & ExitMask(maze::kUp)));
    left_ = left_.Without(cell.If(exits & ExitMask(maze::kLeft)));
    down_ = down_.Without(cell.If(exits & ExitMask(maze::kDown)));
    right_ = right_.Without(cell.If(exits & ExitMask(maze::kRight)));
  }

  // The places that are one move from a place in `wave`.
  GRIDCADE_RULE Wave<Board> Next(const Wave<Board>& wave) const {
    const Board north_south =
        Moved<maze::kUp>(wave.north_south & up_) | Moved<maze::kDown>(wave.north_south & down_);
    const Board east_west =
        Moved<maze::kLeft>(wave.east_west & left_) | Moved<maze::kRight>(wave.east_west & right_);
    return {north_south | east_west.Without(decks_), east_west | north_south.Without(decks_)};
  }

  // The places to which some of a cell's exits lead.
  GRIDCADE_RULE Wave<Board> Beyond(const Board& cell, unsigned exits) const {
    return {Moved<maze::kUp>(cell.If(exits & ExitMask(maze::kUp))) |
                Moved<maze::kDown>(cell.If(exits & ExitMask(maze::kDown))),
            Moved<maze::kLeft>(cell.If(exits & ExitMask(maze::kLeft))) |
                Moved<maze::kRight>(cell.If(exits & ExitMask(maze::kRight)))};
  }

  // The mask of the directions in which `wave` lies next to a cell.
  GRIDCADE_RULE unsigned Towards(const Board& cell, const Wave<Board>& wave) const {
    return unsigned{(Moved<maze::kUp>(cell) & wave.north_south).Any()} << maze::kUp |
           unsigned{(Moved<maze::kLeft>(cell) & wave.east_west).Any()} << maze::kLeft |
           unsigned{(Moved<maze::kDown>(cell) & wave.north_south).Any()} << maze::kDown |
           unsigned{(Moved<maze::kRight>(cell) & wave.east_west).Any()} << maze::kRight;
  }

 private:
  template <Direction kDirection>
  GRIDCADE_RULE Board Moved(const Board& board) const {
    return board.template Moved<kDirection>(maze_);
  }

  const Maze& maze_;
  Board up_;
  Board left_;
  Board down_;
  Board right_;
  Board decks_;
};

}  // namespace gridcade::crush_roller
