#include "agents/scripted/experts/pacman.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

#include "agents/scripted/experts/maze.h"
#include "envs/pacman/ghosts.h"

namespace gridcade::pacman {
namespace {

// Steps. Ghosts are followed this far, so a path that lasts this long is a way out.
constexpr int kHorizon = 14;

// Values are in steps: a prize is worth going this much further than for a dot.
constexpr int kGhostValue = 30;
constexpr int kFruitValue = 20;
constexpr int kWasteValue = -30;    // The value of eating an energizer before the ghosts are near.
constexpr int kTurnBackValue = -4;  // Ghosts surround a player who dithers.
constexpr int kNoPrizeValue = -60;
constexpr int kDeathValue = -10000;

// The lure has worked when this many ghosts, or all of them, are within kLureCells.
constexpr int kLureGhosts = 3;
constexpr int kLureCells = 10;

using Map = Eigen::Array<int16_t, kMaxSide, kMaxSide>;  // Indexed by (x, y).
constexpr int16_t kNever = 2 * kMaxDots;
constexpr int16_t kNoPrize = -kNever;

// A breadth-first search that never enters `behind`, one ring of cells at a time.
class Search {
 public:
  Search(const Maze& maze, Cell first, Cell behind) : maze_(maze) {
    seen_.Add(behind);
    seen_.Add(first);
    cells_[0] = first;
  }

  std::span<const Cell> ring() const { return {cells_.data() + begin_, cells_.data() + end_}; }

  // Moves on to the new neighbours of the ring that `admits` accepts.
  void Widen(const auto& admits) {
    int end = end_;
    for (const Cell cell : ring()) {
      const unsigned exits = maze_.ExitsOf(cell);
      for (const Direction direction : maze::kDirections) {
        const Cell next = maze_.Neighbour(cell, direction);
        const bool open = (exits >> direction) & 1;
        const bool unseen = !seen_.Has(next);
        const bool admitted = admits(next);
        const bool found = open & unseen & admitted;
        seen_.rows[next.y] |= BitRow{found} << next.x;
        cells_[end] = next;
        end += found;
      }
    }
    begin_ = std::exchange(end_, end);
  }

 private:
  const Maze& maze_;
  Cells seen_;
  std::array<Cell, kMaxSide * kMaxSide + 1> cells_;
  int begin_ = 0;
  int end_ = 1;
};

// The first step at which a ghost could be deadly, `cells` on from its cell or from its door.
int DeadlyAfter(const State& state, Role role, int cells) {
  const Ghost& ghost = state.ghosts[role];
  const int speed = FullSpeed(state, role);
  const auto steps_for = [&](int parts) { return (std::max(parts, 0) + speed - 1) / speed; };
  const int parts = cells * kCellParts - ghost.progress;
  if (!ghost.roams()) return ghost.wait + steps_for(parts);
  const int harmless_steps = ghost.mode == Mode::kFrightened ? state.fright_steps : 0;
  return harmless_steps + steps_for(parts - harmless_steps * kSlowSpeed);
}

// Assumes that the ghost may take any exit but the way back.
void AddDanger(const State& state, Role role, Map& danger) {
  const Level& level = state.level;
  const Ghost& ghost = state.ghosts[role];
  if (ghost.mode == Mode::kEaten || DeadlyAfter(state, role, 0) > kHorizon) return;
  const auto mark = [&](Cell cell, int step) {
    danger(cell.x, cell.y) = std::min(danger(cell.x, cell.y), static_cast<int16_t>(step));
  };

  const Cell at = ghost.roams() || !level.has_house ? ghost.body.at : level.doors.front();
  mark(at, DeadlyAfter(state, role, 0));
  Search search(level.maze, ghost.roams() ? level.maze.Neighbour(at, ghost.next) : at, at);
  for (int cells = ghost.roams() ? 1 : 0; !search.ring().empty(); ++cells) {
    const int step = DeadlyAfter(state, role, cells);
    if (step > kHorizon) break;
    for (const Cell cell : search.ring()) mark(cell, step);
    search.Widen([](Cell /*cell*/) { return true; });
  }
}

bool GhostsAreLured(const State& state) {
  const Cell player = state.player.at;
  const auto is_near = [&](const Ghost& ghost) {
    const int cells = std::abs(ghost.body.at.x - player.x) + std::abs(ghost.body.at.y - player.y);
    return ghost.mode == Mode::kHunting && cells <= kLureCells;
  };
  const int wanted = std::min<int>(kLureGhosts, state.num_ghosts);
  return std::ranges::count_if(state.ghosts, is_near) >= wanted;
}

// What the player faces, whichever way it goes.
struct Surroundings {
  Map danger = Map::Constant(kNever);  // The first step at which each cell may be deadly.
  Map prizes = Map::Constant(kNoPrize);
  Cells energizers;
  bool wants_energizer = false;

  explicit Surroundings(const State& state) {
    for (int role = 0; role < state.num_ghosts; ++role) {
      AddDanger(state, static_cast<Role>(role), danger);
    }
    state.dots.ForEach([&](Cell cell) { prizes(cell.x, cell.y) = 0; });

    // Ghosts follow the player to an energizer only while they chase.
    const bool chased = !state.scattering() && state.fright_steps == 0;
    const bool nothing_else = state.dots_left == std::popcount(state.energizers_left);
    for (unsigned left = state.energizers_left; left != 0; left &= left - 1) {
      const Cell cell = state.level.energizers[std::countr_zero(left)];
      energizers.Add(cell);
      if (!chased && !nothing_else) prizes(cell.x, cell.y) = kNoPrize;
    }
    wants_energizer = GhostsAreLured(state);
  }
};

// Where the player can get to before any ghost, after a first move.
struct Reach {
  Map steps = Map::Constant(kNever);
  int depth = 0;               // The steps in the longest of those paths.
  bool has_energizer = false;  // Within the horizon.

  Reach(const State& state, const Surroundings& around, Cell first) {
    Search search(state.level.maze, first, state.player.at);
    bool has_prize = false;
    while (!search.ring().empty() && (depth < kHorizon || !has_prize)) {
      ++depth;
      for (const Cell cell : search.ring()) {
        steps(cell.x, cell.y) = static_cast<int16_t>(depth);
        has_prize |= around.prizes(cell.x, cell.y) != kNoPrize;
        has_energizer |= depth <= kHorizon && around.energizers.Has(cell);
      }
      search.Widen([&](Cell cell) { return around.danger(cell.x, cell.y) > depth + 1; });
    }
  }
};

int BestPrize(const State& state, const Surroundings& around, const Reach& reach) {
  int best = std::max<int>((around.prizes - reach.steps).maxCoeff(), kNoPrizeValue);
  const auto consider = [&](Cell cell, int value, int deadline) {
    const int steps = reach.steps(cell.x, cell.y);
    if (steps <= deadline) best = std::max(best, value - steps);
  };
  consider(state.level.fruit, kFruitValue, state.fruit_steps);
  for (const Ghost& ghost : state.ghosts) {
    // It will have moved on by then, so a quarter of the time is kept in hand.
    if (ghost.mode == Mode::kFrightened)
      consider(ghost.body.at, kGhostValue, state.fright_steps * 3 / 4);
  }
  return best;
}

// The tighter a trap, the less likely that a ghost opens it by turning away.
int Risk(const State& state, const Surroundings& around, const Reach& reach) {
  const int missing_steps = kHorizon - reach.depth;
  const bool can_come_back = around.danger(state.player.at.x, state.player.at.y) > 2 * reach.depth;
  if (missing_steps <= 0 || reach.has_energizer || can_come_back) return 0;
  return -missing_steps * missing_steps * 2 / 3;
}

class Rater {
 public:
  explicit Rater(const State& state) : state_(state), around_(state) {}

  unsigned exits() const { return state_.level.maze.ExitsOf(state_.player.at); }

  int Rate(Direction heading) const {
    const Cell first = maze::Ahead(state_.level.maze, Mover::Placed(state_.player.at, heading));
    if (around_.danger(first.x, first.y) <= 1 && !around_.energizers.Has(first)) return kDeathValue;
    const Reach reach(state_, around_, first);
    const bool wastes = around_.energizers.Has(first) && !around_.wants_energizer;
    const bool turns_back = heading == maze::Reverse(state_.player.heading);
    const bool stays = first == state_.player.at;
    return BestPrize(state_, around_, reach) + Risk(state_, around_, reach) + wastes * kWasteValue +
           (turns_back || stays) * kTurnBackValue;
  }

 private:
  const State& state_;
  Surroundings around_;
};

}  // namespace

Action Expert(const State& state, Stickiness stickiness) {
  return maze::Pilot<Game, Rater>(stickiness).Choose(state);
}

}  // namespace gridcade::pacman
