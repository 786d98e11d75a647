#include "agents/scripted/experts/capture.h"

#include <algorithm>
#include <array>
#include <optional>

namespace gridcade::capture {
namespace {

constexpr int kFar = 200;  // More steps than any way has.
constexpr int kGreedyLoad = 4;

// The shortest ways from a cell, on which `may_enter(cell, steps)` holds at every step.
class Ways {
 public:
  // `turn` decides between ways that are equally short.
  Ways(const Maze& maze, Cell from, int turn, const auto& may_enter) {
    steps_.fill(kFar);
    steps_[IndexOf(from)] = 0;
    reached_[count_++] = from;
    for (int next = 0; next < count_; ++next) {
      const Cell cell = reached_[next];
      const int steps = steps_[IndexOf(cell)] + 1;
      for (int tried = 0; tried < 4 && steps < kFar; ++tried) {
        const auto exit = static_cast<maze::Direction>((tried + turn) % 4);
        if (!maze.HasExit(cell, exit)) continue;
        const Cell to = maze.Neighbour(cell, exit);
        if (steps_[IndexOf(to)] < kFar || !may_enter(to, steps)) continue;
        steps_[IndexOf(to)] = static_cast<uint8_t>(steps);
        first_actions_[IndexOf(to)] = next == 0 ? ActionFor(exit) : first_actions_[IndexOf(cell)];
        reached_[count_++] = to;
      }
    }
  }
  Ways(const Maze& maze, Cell from, int turn = 0)
      : Ways(maze, from, turn, [](Cell /*cell*/, int /*steps*/) { return true; }) {}

  int StepsTo(std::optional<Cell> cell) const { return cell ? steps_[IndexOf(*cell)] : kFar; }
  Action Towards(std::optional<Cell> cell) const {
    return cell ? first_actions_[IndexOf(*cell)] : 0;
  }

  // Returns the nearest reachable cell among those with the least cost, if that is under kFar.
  std::optional<Cell> Best(const auto& cost) const {
    std::optional<Cell> best;
    int least = kFar;
    for (const Cell cell : std::span(reached_).first(count_)) {
      const int own = cost(cell);
      if (own >= least) continue;
      least = own;
      best = cell;
    }
    return best;
  }
  std::optional<Cell> Nearest(const auto& is_wanted) const {
    return Best([&](Cell cell) { return is_wanted(cell) ? 0 : kFar; });
  }

 private:
  static constexpr int kCells = kWidth * kHeight;
  static constexpr int IndexOf(Cell cell) { return cell.y * kWidth + cell.x; }

  std::array<uint8_t, kCells> steps_;
  std::array<Action, kCells> first_actions_{};
  std::array<Cell, kCells> reached_;  // The nearest first.
  int count_ = 0;
};

// A number that differs by seat and changes now and then, so that two like teams don't mirror each
// other, and nobody repeats a step for ever.
int WhimOf(const State& state) {
  constexpr int kWhimSteps = 24;
  return Rng(DeriveSeed(state.status.steps / kWhimSteps, state.seats.own)).Below(1 << 16);
}

bool IsCrossing(const Maze& maze, Cell cell) {
  return cell.x == kHalfWidth - 1 && maze.HasExit(cell, maze::kRight);
}

class Tactics {
 public:
  Tactics(const View& view, int whim) : view_(view), whim_(whim) {
    for (int i = 0; i < kTeamSize; ++i) {
      if (view.opponents[i].is_seen) from_opponents_[i].emplace(view.maze, view.opponents[i].at);
    }
  }

  // The defender joins the attack while it is frightened, or if the team must catch up.
  Action Choose() const {
    constexpr int kLastPushSteps = 90;
    const bool must_score =
        view_.team.points <= view_.their_points && view_.steps_left < kLastPushSteps;
    const bool attacks = view_.place == 0 || view_.their_power_steps > 0 || must_score;
    const Ways ways(view_.maze, at_, whim_,
                    [&](Cell cell, int steps) { return IsSafe(cell, steps); });
    return attacks ? Attack(ways) : Defend(ways);
  }

 private:
  int StepsOfNearestOpponent(Cell cell) const {
    int steps = kFar;
    for (const auto& ways : from_opponents_)
      steps = std::min(steps, ways ? ways->StepsTo(cell) : kFar);
    return steps;
  }

  // Whether no opponent in sight could send it back from there, after so many steps.
  bool IsSafe(Cell cell, int steps) const {
    const bool would_lose =
        IsHome(cell) ? view_.their_power_steps >= steps : view_.team.power_steps < steps;
    return !would_lose || StepsOfNearestOpponent(cell) > steps;
  }

  Action Attack(const Ways& ways) const {
    constexpr int kSpareSteps = 3;
    constexpr int kChasedWithinSteps = 4;
    constexpr int kWorthDetourSteps = 14;  // Less one for each dot that it carries.
    const int carried = view_.self.carried;
    const std::optional<Cell> home = ways.Nearest(IsHome);
    const std::optional<Cell> dot =
        ways.Nearest([&](Cell cell) { return view_.team.dots.Has(cell); });
    const std::optional<Cell> energizer = ways.Nearest(
        [&](Cell cell) { return view_.team.has_energizer_left && cell == view_.energizer; });
    const bool has_power = view_.team.power_steps > ways.StepsTo(home) + kSpareSteps;
    const bool is_chased = !has_power && StepsOfNearestOpponent(at_) <= kChasedWithinSteps;

    if (carried > 0 && home &&
        (view_.steps_left <= ways.StepsTo(home) + kSpareSteps ||
         view_.team.points + view_.team.carried() >= kDotsToWin)) {
      return ways.Towards(home);
    }
    if (is_chased && energizer) return ways.Towards(energizer);
    const bool has_enough =
        is_chased || (!has_power && ways.StepsTo(dot) > kWorthDetourSteps - carried);
    if (carried > 0 && home && (has_enough || !dot)) return ways.Towards(home);
    if (dot) return ways.Towards(dot);
    if (home && !IsHome(at_)) return ways.Towards(home);
    if (home && view_.their_power_steps == 0) return TryAnotherCrossing(ways);
    return ways.Towards(ways.Best([&](Cell cell) { return -ways.StepsTo(cell); }));
  }

  Action TryAnotherCrossing(const Ways& ways) const {
    return ways.Towards(ways.Best([&](Cell cell) {
      return IsCrossing(view_.maze, cell) ? Rng(DeriveSeed(whim_, cell.y)).Below(kFar) : kFar;
    }));
  }

  // It hunts an invader, bars the crossing that an opponent is nearest to, or waits in the middle.
  Action Defend(const Ways& ways) const {
    if (!IsHome(at_)) return ways.Towards(ways.Nearest(IsHome));
    const Ways at_home(view_.maze, at_, whim_,
                       [](Cell cell, int /*steps*/) { return IsHome(cell); });
    const auto is_invader = [&](Cell cell) { return StepsOfNearestOpponent(cell) == 0; };
    if (const std::optional<Cell> invader = at_home.Nearest(is_invader))
      return at_home.Towards(invader);
    const std::optional<Cell> crossing = at_home.Best([&](Cell cell) {
      return IsCrossing(view_.maze, cell) ? StepsOfNearestOpponent(cell) : kFar;
    });
    if (crossing) return at_home.Towards(crossing);
    constexpr Cell kPost = {kHalfWidth - 2, kHeight / 2};
    return at_home.Towards(at_home.Best([&](Cell cell) { return CellsBetween(cell, kPost); }));
  }

  const View& view_;
  int whim_;
  Cell at_ = view_.self.body.at;
  std::array<std::optional<Ways>, kTeamSize> from_opponents_;  // Only those in sight have ways.
};

}  // namespace

Action Greedy(const State& state) {
  const View view(state);
  const Ways ways(view.maze, view.self.body.at, WhimOf(state));
  const std::optional<Cell> home = ways.Nearest(IsHome);
  const std::optional<Cell> dot = ways.Nearest([&](Cell cell) { return view.team.dots.Has(cell); });
  const int carried = view.self.carried;
  const bool is_late = carried > 0 && view.steps_left <= ways.StepsTo(home) + 1;
  return ways.Towards(!dot || carried >= kGreedyLoad || is_late ? home : dot);
}

Action Expert(const State& state) {
  const View view(state);
  return Tactics(view, WhimOf(state)).Choose();
}

}  // namespace gridcade::capture
