#include "envs/crush_roller/pursuit.h"

#include "envs/base/platform.h"
#include "envs/crush_roller/wave.h"

namespace gridcade::crush_roller {
namespace {

// Floods from `to` until the wave lies next to `from`.
template <class Board>
GRIDCADE_RULE GRIDCADE_FLATTEN unsigned Flood(const Level& level, const PathEnd& from,
                                              const PathEnd& to) {
  const Board source(to.mover.at);
  const Board target(from.mover.at);
  Network<Board> network(level);
  network.Close(source, level.ExitsFor(to.mover) & ~to.exits);
  network.Close(target, level.ExitsFor(from.mover));
  const Wave<Board> doorsteps = network.Beyond(target, from.exits);

  const unsigned layer = level.LayerOf(to.mover);
  Wave<Board> wave = {source.If(layer & ExitsAlong(kNorthSouth)),
                      source.If(layer & ExitsAlong(kEastWest))};
  // No shortest path is longer than this: every cell once, and the crossings twice.
  int moves_left = (level.maze.width + 1) * (level.maze.height + 1);
  while (!(wave & doorsteps).Any() && --moves_left > 0) wave = network.Next(wave);
  return network.Towards(target, wave) & from.exits;
}

}  // namespace

GRIDCADE_RULE unsigned ShortestExits(const Level& level, const PathEnd& from, const PathEnd& to) {
  return SmallBoard::Fits(level) ? Flood<SmallBoard>(level, from, to)
                                 : Flood<LargeBoard>(level, from, to);
}

GRIDCADE_RULE unsigned ChasingExits(const Level& level, const Mover& fish, const Mover& player) {
  return ShortestExits(level, {fish, level.ExitsAhead(fish)}, {player, kAllExits});
}

GRIDCADE_RULE unsigned FlankingExits(const Level& level, const Mover& fish, const Mover& player,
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
