// Makes a level from its number: a lattice of roads at uneven spacing, two bridges and some tunnels
// laid on it, and the rest thinned out by the maze generator.
#include <array>

#include "envs/crush_roller/crush_roller.h"
#include "envs/maze/generator.h"

namespace gridcade::crush_roller {
namespace {

constexpr int kLines = 6;  // Each axis has this many, the borders included.
constexpr int kEvenGap = (kStandardSide - 1) / (kLines - 1);
constexpr int kMinGap = 2;
constexpr int kMaxGap = 4;
constexpr int kBridgeBlocks = 3;  // How many of the lattice's blocks a bridge is long.
constexpr int kTunnelsPerAxis = 2;
constexpr int kMaxWallBlocks = 3;

// The places Along one axis at which the lattice's roads cross it.
using Lines = std::array<int8_t, kLines>;

Lines DrawLines(Rng& rng) {
  Lines lines;
  for (int line = 0; line < kLines; ++line) lines[line] = static_cast<int8_t>(line * kEvenGap);
  for (int line = 1; line < kLines - 1; ++line) {
    const int low = std::max(lines[line - 1] + kMinGap, lines[line + 1] - kMaxGap);
    const int high = std::min(lines[line - 1] + kMaxGap, lines[line + 1] - kMinGap);
    lines[line] = static_cast<int8_t>(rng.Between(low, high));
  }
  return lines;
}

int InnerLine(Rng& rng) { return rng.Between(1, kLines - 2); }

constexpr Direction Forward(Axis axis) { return axis == kEastWest ? maze::kRight : maze::kDown; }

class Sketch {
 public:
  explicit Sketch(Rng& rng) : rng_(rng) {
    plan_.laid.width = plan_.laid.height = kStandardSide;
    plan_.road_spacing = kMaxGap;  // Leaves no room for more lines.
    plan_.max_wall_blocks = kMaxWallBlocks;
    plan_.pockets = false;
    for (const Axis axis : kAxes) {
      lines_[axis] = DrawLines(rng_);
      BitRow& wanted = axis == kEastWest ? plan_.columns : plan_.rows;
      for (const int place : lines_[axis]) wanted |= BitRow{1} << place;
    }
    for (const Axis axis : kAxes) {
      LayBridge(axis);
      LayTunnels(axis);
    }
  }

  // Empty if the bridges get in each other's way or cut off a road.
  std::optional<Level> Finish() {
    if (FindBridgeFault(plan_.laid, bridges_)) return std::nullopt;
    const Level level = MakeLevel(Generate(plan_, rng_), bridges_);
    if (FindRoadFault(level)) return std::nullopt;
    return level;
  }

 private:
  // Where line `along` of an axis meets line `across` of the other.
  Cell Crossing(Axis axis, int along, int across) const {
    return Slid(Slid({}, axis, lines_[axis][along]), Across(axis), lines_[Across(axis)][across]);
  }

  void LayBridge(Axis axis) {
    const int across = InnerLine(rng_);
    const int first = rng_.Below(kLines - kBridgeBlocks);
    const Cell from = Crossing(axis, first, across);
    const Cell to = Crossing(axis, first + kBridgeBlocks, across);
    const int length = Along(axis, to) - Along(axis, from);
    bridges_[axis] = Bridge::Between(axis, from, to);
    LayCorridor(plan_.laid, from, Forward(axis), length);
    for (int step = 1; step < length; ++step) plan_.reserved.Add(Slid(from, axis, step));

    const Cell over = Crossing(axis, first + rng_.Between(1, kBridgeBlocks - 1), across);
    LayCorridor(plan_.laid, Slid(over, Across(axis), -1), Forward(Across(axis)), 2);
  }

  // Two may fall on the same line.
  void LayTunnels(Axis axis) {
    for (int tunnel = 0; tunnel < kTunnelsPerAxis; ++tunnel) {
      plan_.laid.Join(Crossing(axis, kLines - 1, InnerLine(rng_)), Forward(axis));
    }
  }

  Rng& rng_;
  maze::Plan plan_;
  std::array<Lines, 2> lines_{};  // Indexed by Axis.
  std::array<Bridge, 2> bridges_;
};

}  // namespace

Level Game::GenerateLevel(uint64_t number) {
  Rng rng(number);
  while (true) {
    if (const std::optional<Level> level = Sketch(rng).Finish()) return *level;
  }
}

}  // namespace gridcade::crush_roller
