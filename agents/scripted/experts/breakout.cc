#include "agents/scripted/experts/breakout.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstdlib>

namespace gridcade::breakout {
namespace {

// Values are in moves of the ball: a brick is worth going this far out of the way.
constexpr int kBrickValue = 60;
constexpr int kClearValue = 600;
constexpr int kLostBallValue = -6000;

constexpr int kReboundsAhead = 2;
// With more to spare than its width and this, the paddle only heads for where the ball will land.
constexpr int kSpareStepsToAim = 1;
// Bounds the work on a ball that a loaded state has sent crawling.
constexpr int kMaxFlightMoves = 2000;

// A value or a chance for each heading: a row for each Angle, a column for left and for right.
using HeadingMap = Eigen::Array<int, kAngles, 2>;
constexpr int kOddsTotal = kStrayOdds * kAngles;

// The field at the moment when the ball reaches the paddle's row, or breaks the last brick.
struct Landing {
  Ball ball;
  Tiles tiles;
  int hits = 0;
  int steps = 0;  // The flight's length, with the step in which it ends.
  int value = 0;
  bool clears = false;
};

// A way to meet the ball. The paddle holds its place before and after the last step.
struct Stroke {
  Paddle paddle;
  int value = kLostBallValue;
};

Landing Fly(const Ball& ball, const Tiles& tiles, int stage, int hits) {
  Landing landing = {ball, tiles, hits};
  int moves = 0;
  for (; landing.ball.row() != kPaddleRow && !landing.clears && moves < kMaxFlightMoves; ++moves) {
    Move(landing.ball, landing.tiles, [&](int /*x*/, int /*y*/) {
      landing.value += kBrickValue;
      landing.clears = !landing.tiles.HasBricks();
    });
  }
  const int moves_per_step = kGears[GearFor(stage, hits)].moves_per_step;
  landing.steps = (moves + moves_per_step - 1) / moves_per_step;
  landing.value += (landing.clears ? kClearValue : 0) - moves;
  return landing;
}

// The flight that follows a landing.
Landing FlyOn(const Landing& landing, Heading heading, int stage) {
  Ball ball = landing.ball;
  Rebound(ball, heading, GearFor(stage, landing.hits + 1));
  return Fly(ball, landing.tiles, stage, landing.hits + 1);
}

// The chance of each heading, out of kOddsTotal, when the paddle aims for one.
HeadingMap Odds(Heading aim) {
  HeadingMap odds = HeadingMap::Zero();
  odds.col(aim.side > 0).setOnes();
  odds(aim.angle, aim.side > 0) += kOddsTotal - kAngles;
  return odds;
}

// Steps that are left over after the paddle has got under the ball. Negative if it can't.
int SpareSteps(const Paddle& paddle, const Landing& landing) {
  const int column = landing.ball.column();
  return landing.steps - std::max({paddle.x - column, column - (paddle.x + paddle.width - 1), 0});
}

// The paddle's places that cover the ball are first_x to last_x.
struct Places {
  int first_x;
  int last_x;
};

Places PlacesUnder(const Landing& landing, const Paddle& paddle) {
  const int column = landing.ball.column();
  return {std::max(column - paddle.width + 1, kFirstColumn), std::min(column, paddle.last_x())};
}

// What each heading is worth, by the place at which the stroke leaves the paddle.
using ValueMap = std::array<HeadingMap, kSide>;

// The best stroke that a paddle has time for.
Stroke BestStroke(const Landing& landing, const Paddle& start, const ValueMap& values) {
  const Places places = PlacesUnder(landing, start);
  Stroke best = {start};
  bool found = false;
  for (int x = places.first_x; x <= places.last_x; ++x) {
    for (const int from : {x, x - 1, x + 1}) {
      const bool inside = from >= kFirstColumn && from <= start.last_x();
      if (!inside || std::abs(from - start.x) >= landing.steps) continue;
      const Paddle paddle = {static_cast<int8_t>(x), static_cast<int8_t>(from), start.width};
      const int value = (Odds(Aim(paddle, landing.ball)) * values[x]).sum() / kOddsTotal;
      if (!found || value > best.value) best = {paddle, value};
      found = true;
    }
  }
  return best;
}

// Flies every heading from a landing, and those that follow it, `Depth` rebounds deep.
template <int Depth>
ValueMap RateHeadings(const Landing& landing, Paddle paddle, int stage) {
  const Places places = PlacesUnder(landing, paddle);
  ValueMap values;
  for (const int side : {-1, 1}) {
    for (const Angle angle : {kSteep, kDiagonal, kShallow}) {
      const Landing next = FlyOn(landing, {side, angle}, stage);
      ValueMap later;
      if constexpr (Depth > 1) later = RateHeadings<Depth - 1>(next, paddle, stage);
      for (int x = places.first_x; x <= places.last_x; ++x) {
        paddle.x = static_cast<int8_t>(x);
        int to_come = SpareSteps(paddle, next) < 0 ? kLostBallValue : 0;
        if constexpr (Depth > 1) to_come = BestStroke(next, paddle, later).value;
        values[x](angle, side > 0) = next.value + (next.clears ? 0 : to_come);
      }
    }
  }
  return values;
}

// Under sticky actions no stroke is certain, so the paddle's whole way to the ball is planned.

// The most steps of a flight that are planned. The paddle can cross the field in them.
constexpr int kPlannedSteps = 16;
// With more to spare, it only heads for where the ball will land.
constexpr int kSpareStepsToPlan = 9;
// Values are multiplied by this, so that a small chance of a small loss still counts.
constexpr int kFineness = 16;

// A value for each place of the paddle and each action.
constexpr int kActions = Game::kDescription.num_actions();
using ActionMap = Eigen::Array<int, kSide, kActions>;

// Turns the value of carrying out each action at a place into that of having come there by it.
ActionMap Arrivals(const ActionMap& values, Stickiness stickiness) {
  const Eigen::Array<int, kSide, 1> best =
      values.col(kNoop).max(values.col(kLeft)).max(values.col(kRight));
  ActionMap arrivals;
  for (int action = 0; action < kActions; ++action) {
    for (int x = 0; x < kSide; ++x)
      arrivals(x, action) = stickiness.Mean(best(x), values(x, action));
  }
  return arrivals;
}

// The reverse: the value of carrying out each action, from that of the place that it leads to.
ActionMap Departures(const ActionMap& arrivals, int last_x) {
  ActionMap values = arrivals;
  values.col(kLeft).tail<kSide - 1>() = arrivals.col(kLeft).head<kSide - 1>();
  values.col(kRight).head<kSide - 1>() = arrivals.col(kRight).tail<kSide - 1>();
  values(kFirstColumn, kLeft) = arrivals(kFirstColumn, kLeft);
  values(last_x, kRight) = arrivals(last_x, kRight);
  return values;
}

// The value of carrying out each action in the first step of a flight. `rate_stroke(paddle,
// action)` gives that of a last step which ends under the ball.
ActionMap PlanFlight(const Landing& landing, const Paddle& paddle, Stickiness stickiness,
                     const auto& rate_stroke) {
  ActionMap values = ActionMap::Constant(kLostBallValue * kFineness);
  for (int from = kFirstColumn; from <= paddle.last_x(); ++from) {
    for (const Action action : {kNoop, kLeft, kRight}) {
      const int x =
          std::clamp(from + (action == kRight) - (action == kLeft), kFirstColumn, paddle.last_x());
      const Paddle stroke = {static_cast<int8_t>(x), static_cast<int8_t>(from), paddle.width};
      if (stroke.Covers(landing.ball.column())) values(from, action) = rate_stroke(stroke, action);
    }
  }
  for (int step = 1; step < std::min(landing.steps, kPlannedSteps); ++step) {
    values = Departures(Arrivals(values, stickiness), paddle.last_x());
  }
  return values;
}

// Plans a flight, and those that follow it, `Depth` rebounds deep.
template <int Depth>
ActionMap RateActions(const Landing& landing, const Paddle& paddle, int stage,
                      Stickiness stickiness) {
  if constexpr (Depth == 0) {
    return PlanFlight(landing, paddle, stickiness, [](const Paddle&, Action) { return 0; });
  } else {
    std::array<std::array<ActionMap, 2>, kAngles> sequels;  // Laid out as a HeadingMap.
    for (const int side : {-1, 1}) {
      for (const Angle angle : {kSteep, kDiagonal, kShallow}) {
        const Landing next = FlyOn(landing, {side, angle}, stage);
        ActionMap& sequel = sequels[angle][side > 0].setConstant(next.value * kFineness);
        if (next.clears) continue;
        sequel += Arrivals(RateActions<Depth - 1>(next, paddle, stage, stickiness), stickiness);
      }
    }
    return PlanFlight(landing, paddle, stickiness, [&](const Paddle& stroke, Action action) {
      const HeadingMap outcomes = HeadingMap::NullaryExpr(
          [&](auto angle, auto side) { return sequels[angle][side](stroke.x, action); });
      return (Odds(Aim(stroke, landing.ball)) * outcomes).sum() / kOddsTotal;
    });
  }
}

Action Towards(int from, int to) { return to < from ? kLeft : to > from ? kRight : kNoop; }

}  // namespace

Action Expert(const State& state, Stickiness stickiness) {
  const Paddle& paddle = state.paddle;
  const int stage = state.status.stage;
  const Landing landing = Fly(state.ball, state.tiles, stage, state.hits);
  const int spare_steps = SpareSteps(paddle, landing);
  if (landing.ball.row() != kPaddleRow) return kNoop;
  if (!stickiness.none() && spare_steps >= 0 && spare_steps <= kSpareStepsToPlan) {
    const ActionMap values = RateActions<kReboundsAhead>(landing, paddle, stage, stickiness);
    const auto here = values.row(paddle.x);
    return static_cast<Action>(std::max_element(here.begin(), here.end()) - here.begin());
  }
  if (spare_steps < 0 || spare_steps > paddle.width + kSpareStepsToAim) {
    return Towards(paddle.centre(), landing.ball.column());
  }
  const ValueMap values = RateHeadings<kReboundsAhead>(landing, paddle, stage);
  const Paddle stroke = BestStroke(landing, paddle, values).paddle;
  return Towards(paddle.x, landing.steps == 1 ? stroke.x : stroke.previous_x);
}

}  // namespace gridcade::breakout
