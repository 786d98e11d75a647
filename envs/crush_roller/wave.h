// maze::Flood in registers, for a level that fits a SmallBoard. The fish flood at every junction.
#pragma once

#include "envs/crush_roller/level.h"
#include "envs/crush_roller/small_board.h"

namespace gridcade::crush_roller {

// A set of places, as the cells from which they lead on along each axis. A plain road's cell is in
// both boards, and each layer of a crossing is in one.
struct Wave {
  SmallBoard north_south;
  SmallBoard east_west;

  bool Any() const { return (north_south | east_west).Any(); }
  Wave operator&(const Wave& other) const {
    return {north_south & other.north_south, east_west & other.east_west};
  }
};

// A level's roads as boards.
class Network {
 public:
  explicit Network(const Level& level)
      : up_(level.maze.exits[maze::kUp]),
        left_(level.maze.exits[maze::kLeft]),
        down_(level.maze.exits[maze::kDown]),
        right_(level.maze.exits[maze::kRight]),
        decks_(level.decks) {}

  // Stops waves from leaving a cell by some of its exits. They can still come in there.
  void Close(const SmallBoard& cell, unsigned exits) {
    up_ = up_.Without(cell.If(exits & ExitMask(maze::kUp)));
    left_ = left_.Without(cell.If(exits & ExitMask(maze::kLeft)));
    down_ = down_.Without(cell.If(exits & ExitMask(maze::kDown)));
    right_ = right_.Without(cell.If(exits & ExitMask(maze::kRight)));
  }

  // The places that are one move from a place in `wave`.
  Wave Next(const Wave& wave) const {
    const SmallBoard north_south =
        Moved<maze::kUp>(wave.north_south & up_) | Moved<maze::kDown>(wave.north_south & down_);
    const SmallBoard east_west =
        Moved<maze::kLeft>(wave.east_west & left_) | Moved<maze::kRight>(wave.east_west & right_);
    return {north_south | east_west.Without(decks_), east_west | north_south.Without(decks_)};
  }

  // The places to which some of a cell's exits lead.
  static Wave Beyond(const SmallBoard& cell, unsigned exits) {
    return {Moved<maze::kUp>(cell.If(exits & ExitMask(maze::kUp))) |
                Moved<maze::kDown>(cell.If(exits & ExitMask(maze::kDown))),
            Moved<maze::kLeft>(cell.If(exits & ExitMask(maze::kLeft))) |
                Moved<maze::kRight>(cell.If(exits & ExitMask(maze::kRight)))};
  }

  // The mask of the directions in which `wave` lies next to a cell.
  static unsigned Towards(const SmallBoard& cell, const Wave& wave) {
    return unsigned{(Moved<maze::kUp>(cell) & wave.north_south).Any()} << maze::kUp |
           unsigned{(Moved<maze::kLeft>(cell) & wave.east_west).Any()} << maze::kLeft |
           unsigned{(Moved<maze::kDown>(cell) & wave.north_south).Any()} << maze::kDown |
           unsigned{(Moved<maze::kRight>(cell) & wave.east_west).Any()} << maze::kRight;
  }

 private:
  template <Direction kDirection>
  static SmallBoard Moved(const SmallBoard& board) {
    return board.Moved<kDirection>();
  }

  SmallBoard up_;
  SmallBoard left_;
  SmallBoard down_;
  SmallBoard right_;
  SmallBoard decks_;
};

}  // namespace gridcade::crush_roller
