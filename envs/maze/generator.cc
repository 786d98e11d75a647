#include "envs/maze/generator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace gridcade::maze {
namespace {

constexpr Cell At(int x, int y) { return {static_cast<int8_t>(x), static_cast<int8_t>(y)}; }

// The columns or the rows along which roads run, in order.
struct Lines {
  std::array<int8_t, kMaxSide> at{};
  int8_t count = 0;
};

// Takes both borders and `lines`, and adds more at random until no other fits.
Lines ChooseLines(BitRow lines, int size, int spacing, bool mirrored, Rng& rng) {
  lines |= BitRow{1} | BitRow{1} << (size - 1);
  BitRow open = FirstBits(size);
  for (int place = 0; mirrored && place < size; ++place) {
    const int to_image = std::abs(size - 1 - 2 * place);
    if (to_image > 0 && to_image < spacing) open &= ~(BitRow{1} << place);
  }
  while (true) {
    for (int gap = 0; gap < spacing; ++gap) open &= ~(lines << gap | lines >> gap);
    if (open == 0) break;
    BitRow rest = open;
    for (int skip = rng.Below(std::popcount(open)); skip > 0; --skip) rest &= rest - 1;
    const int place = std::countr_zero(rest);
    lines |= BitRow{1} << place;
    if (mirrored) lines |= BitRow{1} << (size - 1 - place);
  }
  Lines chosen;
  for (; lines != 0; lines &= lines - 1) chosen.at[chosen.count++] = std::countr_zero(lines);
  return chosen;
}

// The stretch of road from one crossing of the lattice to the next.
struct Road {
  Cell from;            // Counted in lines, not cells.
  Direction direction;  // kRight or kDown.

  friend constexpr bool operator==(Road, Road) = default;
};

// The roads as a small maze with a cell for each crossing, and the walls that they enclose. Taking
// out a road between two different walls never disconnects a maze, so no search is needed.
class Lattice {
 public:
  Lattice(const Plan& plan, Rng& rng) : plan_(plan) {
    PlaceLines(rng);
    std::iota(parent_.begin(), parent_.begin() + outside() + 1, int16_t{0});
    std::copy_n(parent_.begin(), outside() + 1, next_block_.begin());
    std::fill_n(blocks_.begin(), outside(), int16_t{1});
    // Leaves room for one block, which makes a notch in the border.
    blocks_[outside()] = static_cast<int16_t>(plan.max_wall_blocks - 1);
    KeepWraps();
    ForEachRoad([&](Road road) { Survey(road); });
    PruneDeadEnds();
  }

  // Tries once to take out each road, in random order.
  void Thin(Rng& rng) {
    for (int left = num_optional_; left > 0; --left) {
      std::swap(optional_[rng.Below(left)], optional_[left - 1]);
      const Road road = optional_[left - 1];
      if (!CanTakeOut(road)) continue;
      const Merger merger = TakeOut(road);
      const Road image = Mirror(road);
      if (!plan_.mirrored || image == road) continue;
      if (CanTakeOut(image)) {
        TakeOut(image);
      } else {
        PutBack(road, merger);
      }
    }
  }

  Maze Carve() const {
    Maze maze = plan_.laid;
    ForEachRoad([&](Road road) {
      if (IsOpen(road)) LayCorridor(maze, FirstCell(road), road.direction, Length(road));
    });
    return maze;
  }

 private:
  static constexpr int kMaxBlocks = kMaxSide * kMaxSide;

  struct Merger {
    int absorbed;
    int into;
  };

  void PlaceLines(Rng& rng) {
    const Maze& laid = plan_.laid;
    BitRow columns = plan_.columns;
    BitRow rows = plan_.rows;
    for (int y = 0; y < laid.height; ++y) {
      const BitRow free = ~plan_.reserved.rows[y];
      columns |= (laid.exits[kUp].rows[y] | laid.exits[kDown].rows[y]) & free;
      const BitRow along_row = (laid.exits[kLeft].rows[y] | laid.exits[kRight].rows[y]) & free;
      rows |= static_cast<BitRow>(along_row != 0) << y;
    }
    columns_ = ChooseLines(columns, laid.width, plan_.road_spacing, plan_.mirrored, rng);
    rows_ = ChooseLines(rows, laid.height, plan_.road_spacing, /*mirrored=*/false, rng);
    roads_.width = columns_.count;
    roads_.height = rows_.count;
  }

  void KeepWraps() {
    for (int x = 0; x < roads_.width; ++x) {
      if (plan_.laid.HasExit(At(columns_.at[x], 0), kUp)) roads_.Join(At(x, 0), kUp);
    }
    for (int y = 0; y < roads_.height; ++y) {
      if (plan_.laid.HasExit(At(0, rows_.at[y]), kLeft)) roads_.Join(At(0, y), kLeft);
    }
  }

  void ForEachRoad(auto visit) const {
    for (int y = 0; y < roads_.height; ++y) {
      for (int x = 0; x < roads_.width; ++x) {
        if (x + 1 < roads_.width) visit(Road{At(x, y), kRight});
        if (y + 1 < roads_.height) visit(Road{At(x, y), kDown});
      }
    }
  }

  // Opens a road unless it would give a reserved cell a new exit.
  void Survey(Road road) {
    bool laid = false;
    Cell cell = FirstCell(road);
    for (int left = Length(road); left > 0; --left) {
      const Cell next = plan_.laid.Neighbour(cell, road.direction);
      if (plan_.laid.HasExit(cell, road.direction)) {
        laid = true;
      } else if (plan_.reserved.Has(cell) || plan_.reserved.Has(next)) {
        TakeOut(road);
        return;
      }
      cell = next;
    }
    roads_.Join(road.from, road.direction);
    const bool on_left = road.from.x <= Mirror(road).from.x;
    if (!laid && (on_left || !plan_.mirrored)) optional_[num_optional_++] = road;
  }

  // Reserved cells can leave a road that leads nowhere.
  void PruneDeadEnds() {
    for (bool pruned = true; pruned;) {
      pruned = false;
      for (int index = 0; index < num_optional_; ++index) {
        const Road road = optional_[index];
        if (!IsOpen(road) || FewestExits(road) > 1) continue;
        TakeOut(road);
        if (plan_.mirrored) TakeOut(Mirror(road));
        pruned = true;
      }
    }
  }

  bool CanTakeOut(Road road) const {
    if (!IsOpen(road) || FewestExits(road) <= 2) return false;
    const auto [one, other] = WallsBeside(road);
    return one != other && blocks_[one] + blocks_[other] <= plan_.max_wall_blocks &&
           (plan_.pockets || RoadsBetween(std::min(one, other), std::max(one, other)) == 1);
  }

  // If two walls merge, any other road between them becomes the only way into a pocket.
  int RoadsBetween(int inner_wall, int other_wall) const {
    int roads = 0;
    int block = inner_wall;
    do {
      for (const Direction side : kDirections) {
        roads += WallAt(block % roads_.width + StepX(side), block / roads_.width + StepY(side)) ==
                 other_wall;
      }
      block = next_block_[block];
    } while (block != inner_wall);
    return roads;
  }

  Merger TakeOut(Road road) {
    roads_.exits[road.direction].Remove(road.from);
    roads_.exits[Reverse(road.direction)].Remove(End(road));
    const auto [one, other] = WallsBeside(road);
    const Merger merger = {std::min(one, other), std::max(one, other)};
    parent_[merger.absorbed] = static_cast<int16_t>(merger.into);
    std::swap(next_block_[one], next_block_[other]);
    // The outside never fills up, so that the border can have several notches.
    if (one != other && merger.into != outside()) blocks_[merger.into] += blocks_[merger.absorbed];
    return merger;
  }

  // Undoes the last TakeOut, which merged two different walls.
  void PutBack(Road road, Merger merger) {
    roads_.Join(road.from, road.direction);
    parent_[merger.absorbed] = static_cast<int16_t>(merger.absorbed);
    std::swap(next_block_[merger.absorbed], next_block_[merger.into]);
    if (merger.into != outside()) blocks_[merger.into] -= blocks_[merger.absorbed];
  }

  // The wall that holds the block below and to the right of a crossing.
  int WallAt(int x, int y) const {
    if (x < 0 || y < 0 || x + 1 == roads_.width || y + 1 == roads_.height) return outside();
    int wall = y * roads_.width + x;
    while (parent_[wall] != wall) wall = parent_[wall];
    return wall;
  }

  std::pair<int, int> WallsBeside(Road road) const {
    const auto [x, y] = road.from;
    return {WallAt(x, y), road.direction == kRight ? WallAt(x, y - 1) : WallAt(x - 1, y)};
  }

  int FewestExits(Road road) const {
    const auto count = [&](Cell crossing) {
      int exits = 0;
      for (const Direction direction : kDirections) exits += roads_.HasExit(crossing, direction);
      return exits;
    };
    return std::min(count(road.from), count(End(road)));
  }

  Road Mirror(Road road) const {
    return {At(roads_.width - 1 - End(road).x, road.from.y), road.direction};
  }

  int Length(Road road) const {
    const auto [x, y] = road.from;
    return road.direction == kRight ? columns_.at[x + 1] - columns_.at[x]
                                    : rows_.at[y + 1] - rows_.at[y];
  }

  static Cell End(Road road) {
    return At(road.from.x + StepX(road.direction), road.from.y + StepY(road.direction));
  }
  Cell FirstCell(Road road) const { return {columns_.at[road.from.x], rows_.at[road.from.y]}; }
  bool IsOpen(Road road) const { return roads_.HasExit(road.from, road.direction); }
  int outside() const { return roads_.width * roads_.height; }

  const Plan& plan_;
  Lines columns_;
  Lines rows_;
  Maze roads_;
  // The roads that may go. In a mirrored maze, one of each pair.
  std::array<Road, 2 * kMaxBlocks> optional_;
  int num_optional_ = 0;
  // A forest of blocks. Each root is a wall, and knows how many blocks it has.
  std::array<int16_t, kMaxBlocks + 1> parent_;
  std::array<int16_t, kMaxBlocks + 1> blocks_;
  // Links each wall's blocks in a ring. Swapping two links joins two rings, or parts them again.
  std::array<int16_t, kMaxBlocks + 1> next_block_;
};

}  // namespace

Maze Generate(const Plan& plan, Rng& rng) {
  Lattice lattice(plan, rng);
  lattice.Thin(rng);
  return lattice.Carve();
}

}  // namespace gridcade::maze
