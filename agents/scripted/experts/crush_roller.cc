#include "agents/scripted/experts/crush_roller.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "agents/scripted/experts/maze.h"

namespace gridcade::crush_roller {
namespace {

// Values are on a scale where a cell of paint, one step away, is worth kPaintValue.
constexpr int kPaintValue = 256;
constexpr int kIntruderValue = 1536;
constexpr int kCrushValue = 1024;
constexpr int kCrushChanceValue = 256;
constexpr int kClearValue = 100'000;
constexpr int kDeathValue = -100'000;
// Each step nearer to any paint earns this, so that paint is sought when none is in reach.
constexpr int kApproachValue = 8;
// A step against a wall keeps every way open, so it would look better than it is without this.
constexpr int kStayValue = -256;

// Room is the number of places that the player can reach before a fish. More than enough is no use.
constexpr int kEnoughRoom = 30;
constexpr int kRoomValue = 100;
constexpr int kJunctionRoom = 3;
constexpr int kRollerRoom = 10;

constexpr int kHorizonSteps = 24;
constexpr int kDiscountScale = 1024;
constexpr int kKeptPercent = 85;
// What is kept of a value that is some steps away, out of kDiscountScale.
constexpr auto kDiscounts = [] {
  std::array<int, kHorizonSteps + kMaxSide> discounts{kDiscountScale};
  for (size_t step = 1; step < discounts.size(); ++step) {
    discounts[step] = discounts[step - 1] * kKeptPercent / 100;
  }
  return discounts;
}();

// A number for each place: a row for each of the maze's, then one for the roads under each bridge.
using PlaceMap = Eigen::Array<int16_t, kMaxSide + 2, kMaxSide, Eigen::RowMajor>;
constexpr int16_t kNever = INT16_MAX;

decltype(auto) At(auto& map, const Spot& spot) {
  return spot.under ? map(kMaxSide + int{spot.bridge}, Along(spot.bridge, spot.cell))
                    : map(spot.cell.y, spot.cell.x);
}

// A place that a search has reached.
struct Visit {
  Mover mover;
  int16_t count;  // Moves or steps, from where the search began.
  int gain;       // The value of the way there.
};

// A search visits each place once, and its start perhaps twice.
class Queue {
 public:
  bool empty() const { return head_ == tail_; }
  void Push(const Visit& visit) { std::construct_at(&slots_[tail_++].visit, visit); }
  Visit Pop() { return slots_[head_++].visit; }

 private:
  union Slot {
    Slot() {}  // Left unwritten until it is used.
    Visit visit;
  };
  std::array<Slot, kMaxRoads + 1> slots_;
  int head_ = 0;
  int tail_ = 0;
};

Mover Moved(const Level& level, const Mover& mover, Direction direction) {
  return {level.maze.Neighbour(mover.at, direction), mover.at, direction};
}

void ForEachMove(const Level& level, const Mover& mover, unsigned exits, const auto& visit) {
  for (; exits != 0; exits &= exits - 1) visit(Moved(level, mover, FirstExit(exits)));
}

bool NeedsPaint(const State& state, const Spot& spot) {
  return spot.IsIn(state.fresh) || spot.IsIn(state.tracks);
}

// The first step on which a fish could be at each place, whichever ways the fish take.
PlaceMap Danger(const State& state) {
  const Level& level = state.level;
  const int speed = std::min(FishSpeed(state) + 1, kMaxFishSpeed);  // It may be about to rise.
  PlaceMap danger = PlaceMap::Constant(kNever);
  for (const Fish& fish : state.fish) {
    PlaceMap arrival = PlaceMap::Constant(kNever);
    At(arrival, level.SpotOf(fish.body)) = fish.wait;
    Queue queue;
    queue.Push({fish.body, 0, 0});
    while (!queue.empty()) {
      const Visit from = queue.Pop();
      const auto moves = static_cast<int16_t>(from.count + 1);
      const int step = fish.wait + (moves * kCellParts - fish.progress + speed - 1) / speed;
      if (step > kHorizonSteps) break;
      ForEachMove(level, from.mover, level.ExitsAhead(from.mover), [&](const Mover& next) {
        int16_t& first = At(arrival, level.SpotOf(next));
        if (first != kNever) return;
        first = static_cast<int16_t>(step);
        queue.Push({next, moves, 0});
      });
    }
    danger = danger.min(arrival);
  }
  return danger;
}

// The moves from a place to the nearest road that needs paint, heeding neither fish nor rollers.
int MovesToPaint(const State& state, const Mover& start) {
  const Level& level = state.level;
  PlaceMap seen = PlaceMap::Zero();
  At(seen, level.SpotOf(start)) = 1;
  Queue queue;
  queue.Push({start, 0, 0});
  while (!queue.empty()) {
    const Visit from = queue.Pop();
    if (NeedsPaint(state, level.SpotOf(from.mover))) return from.count;
    ForEachMove(level, from.mover, level.ExitsFor(from.mover), [&](const Mover& next) {
      if (std::exchange(At(seen, level.SpotOf(next)), 1) == 0) {
        queue.Push({next, static_cast<int16_t>(from.count + 1), 0});
      }
    });
  }
  return 0;
}

// Searches the places that the player can reach before any fish.
class Survey {
 public:
  Survey(const State& state, const PlaceMap& danger)
      : state_(state), level_(state.level), danger_(danger) {}

  // The value of being at `start` after `step` steps.
  int ValueFrom(const Mover& start, int step) {
    Enter({start, static_cast<int16_t>(step), 0});
    if (queue_.empty()) return kDeathValue;
    while (!queue_.empty()) {
      const Visit from = queue_.Pop();
      const unsigned exits = level_.ExitsFor(from.mover);
      const unsigned ahead = exits & ~ExitMask(Reverse(from.mover.heading));
      room_ += HasSeveral(ahead) ? kJunctionRoom : 1;
      if (from.count >= kHorizonSteps) continue;
      ForEachMove(level_, from.mover, from.count == step ? exits : ahead, [&](const Mover& next) {
        const Visit visit = {next, static_cast<int16_t>(from.count + 1), from.gain};
        FacesRoller(from.mover.at, next.heading) ? Push(visit) : Enter(visit);
      });
    }
    return kRoomValue * std::min(room_, kEnoughRoom) + best_gain_ -
           kApproachValue * MovesToPaint(state_, start);
  }

 private:
  bool FacesRoller(Cell cell, Direction heading) const {
    return FacesFreeRoller(level_, Mover::Placed(cell, heading),
                           state_.rollers[AxisOf(heading)].at);
  }

  static int Discounted(int value, int step) { return value * kDiscounts[step] / kDiscountScale; }

  int GainAt(const Mover& mover, int step) const {
    const bool catches = state_.intruder.present() && level_.Touch(mover, state_.intruder.body);
    return Discounted(
        NeedsPaint(state_, level_.SpotOf(mover)) * kPaintValue + catches * kIntruderValue, step);
  }

  void Enter(Visit visit) {
    const Spot spot = level_.SpotOf(visit.mover);
    if (At(danger_, spot) <= visit.count || std::exchange(At(seen_, spot), 1) != 0) return;
    visit.gain += GainAt(visit.mover, visit.count);
    best_gain_ = std::max(best_gain_, visit.gain);
    queue_.Push(visit);
  }

  // Follows a push to its end. `visit` is at the roller's cell.
  void Push(Visit visit) {
    const Direction heading = visit.mover.heading;
    const Bridge& bridge = level_.bridges[AxisOf(heading)];
    const int first_step = visit.count;
    for (int cells = 1;; ++cells) {
      const Mover next = Moved(level_, visit.mover, heading);
      if (!bridge.Covers(level_.maze.Neighbour(next.at, heading))) break;
      visit.gain += GainAt(visit.mover, visit.count);
      visit.mover = next;
      visit.count = static_cast<int16_t>(first_step + cells / kPushCellsPerStep);
    }
    room_ += kRollerRoom;
    if (At(danger_, level_.SpotOf(visit.mover)) <= visit.count) {
      best_gain_ = std::max(best_gain_, visit.gain + Discounted(kCrushChanceValue, first_step));
    }
    Enter(visit);
  }

  const State& state_;
  const Level& level_;
  const PlaceMap& danger_;
  PlaceMap seen_ = PlaceMap::Zero();
  Queue queue_;
  int room_ = 0;
  int best_gain_ = 0;
};

int SwimmingFish(const State& state) {
  return static_cast<int>(std::ranges::count_if(state.fish, &Fish::swims));
}

// A push can't be steered, so it is played out on a copy that has random draws of its own.
int ValueOfPush(const State& state, Action action) {
  State after = state;
  after.rng = Rng();
  do {
    Game::Step(after, action);
  } while (after.pushing && after.status.lives == state.status.lives);
  if (after.status.lives < state.status.lives) return kDeathValue;
  if (after.fresh.Count() > state.fresh.Count()) return kClearValue;
  const int crushed = std::max(SwimmingFish(state) - SwimmingFish(after), 0);
  const int painted = std::max(state.roads_left - after.roads_left, 0);
  const PlaceMap danger = Danger(after);
  return crushed * kCrushValue + painted * kPaintValue +
         Survey(after, danger).ValueFrom(after.player, 0);
}

class Rater {
 public:
  explicit Rater(const State& state) : state_(state) {
    if (!state.pushing) danger_ = Danger(state);
  }

  unsigned exits() const { return state_.pushing ? 0 : state_.level.ExitsFor(state_.player); }

  int Rate(Direction heading) const {
    if (state_.pushing) return 0;
    const Level& level = state_.level;
    const Mover& player = state_.player;
    if ((exits() & ExitMask(heading)) == 0)
      return Survey(state_, danger_).ValueFrom(player, 1) + kStayValue;
    const Mover facing = Mover::Placed(player.at, heading);
    const int value = FacesFreeRoller(level, facing, state_.rollers[AxisOf(heading)].at)
                          ? ValueOfPush(state_, maze::ActionFor(heading))
                          : Survey(state_, danger_).ValueFrom(Moved(level, player, heading), 1);
    return value + (heading == player.heading);
  }

 private:
  const State& state_;
  PlaceMap danger_;  // Unset during a push, which leaves nothing to choose.
};

}  // namespace

Action Expert(const State& state, Stickiness stickiness) {
  return maze::Pilot<Game, Rater>(stickiness).Choose(state);
}

}  // namespace gridcade::crush_roller
