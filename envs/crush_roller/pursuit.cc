#include "envs/crush_roller/pursuit.h"

#include <array>

#include "envs/base/platform.h"
#include "envs/crush_roller/wave.h"

namespace gridcade::crush_roller {
namespace {

// No shortest path is longer than this: every cell once, and the crossings twice.
constexpr int MostMoves(const Maze& maze) { return (maze.width + 1) * (maze.height + 1); }

// Both flood from `to` until the wave lies next to `from`.
GRIDCADE_FLATTEN unsigned FloodSmall(const Level& level, const PathEnd& from, const PathEnd& to) {
  const SmallBoard source(to.mover.at);
  const SmallBoard target(from.mover.at);
  Network network(level);
  network.Close(source, level.ExitsFor(to.mover) & ~to.exits);
  network.Close(target, level.ExitsFor(from.mover));
  const Wave doorsteps = Network::Beyond(target, from.exits);

  const unsigned layer = level.LayerOf(to.mover);
  Wave wave = {source.If(layer & ExitsAlong(kNorthSouth)),
               source.If(layer & ExitsAlong(kEastWest))};
  int moves_left = MostMoves(level.maze);
  while (!(wave & doorsteps).Any() && --moves_left > 0) wave = network.Next(wave);
  return Network::Towards(target, wave) & from.exits;
}

GRIDCADE_NOINLINE GRIDCADE_FLATTEN unsigned FloodLarge(const Level& level, const PathEnd& from,
                                                       const PathEnd& to) {
  maze::Flood flood(level.maze, level.decks);
  flood.Close(flood.PlaceOf(to.mover.at), level.ExitsFor(to.mover) & ~to.exits);
  flood.Close(flood.PlaceOf(from.mover.at), level.ExitsFor(from.mover));
  flood.Start(flood.PlaceOf(to.mover.at), level.LayerOf(to.mover));
  std::array<maze::Flood::Place, 4> doorsteps;
  for (int exit = maze::kUp; exit <= maze::kRight; ++exit) {
    doorsteps[exit] =
        flood.PlaceOf(level.maze.Neighbour(from.mover.at, static_cast<Direction>(exit)));
  }
  for (int moves_left = MostMoves(level.maze); moves_left > 0; --moves_left, flood.Spread()) {
    unsigned reached = 0;
    for (int exit = maze::kUp; exit <= maze::kRight; ++exit) {
      const BitRow row = flood.RowAt(doorsteps[exit], AxisOf(static_cast<Direction>(exit)));
      reached |= (row >> doorsteps[exit].x & 1) << exit;
    }
    if ((reached & from.exits) != 0) return reached & from.exits;
  }
  return 0;
}

}  // namespace

unsigned ShortestExits(const Level& level, const PathEnd& from, const PathEnd& to) {
  return SmallBoard::Fits(level) ? FloodSmall(level, from, to) : FloodLarge(level, from, to);
}

unsigned ChasingExits(const Level& level, const Mover& fish, const Mover& player) {
  return ShortestExits(level, {fish, level.ExitsAhead(fish)}, {player, kAllExits});
}

unsigned FlankingExits(const Level& level, const Mover& fish, const Mover& player,
                       const Mover& leader) {
  const unsigned sides = level.ExitsFor(player);
  const unsigned leaders =
      ShortestExits(level, {player, sides}, {leader, level.ExitsAhead(leader)});
  // If the leader has two sides to choose from, the first counts as its own.
  const unsigned taken = leaders & -leaders;
  const unsigned exits = ShortestExits(level, {fish, level.ExitsAhead(fish)}, {player, ~taken});
  return exits != 0 ? exits : ChasingExits(level, fish, player);
}

}  // namespace gridcade::crush_roller
