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
  int steps = 0;  // From the start of the flight, the one in which it ends included.
  int value = 0;  // Of the flight.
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
      Ball ball = landing.ball;
      Rebound(ball, {side, angle}, GearFor(stage, landing.hits + 1));
      const Landing next = Fly(ball, landing.tiles, stage, landing.hits + 1);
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

Action Towards(int from, int to) { return to < from ? kLeft : to > from ? kRight : kNoop; }

}  // namespace

Action Expert(const State& state) {
  const Paddle& paddle = state.paddle;
  const int stage = state.status.stage;
  const Landing landing = Fly(state.ball, state.tiles, stage, state.hits);
  const int spare_steps = SpareSteps(paddle, landing);
  if (landing.ball.row() != kPaddleRow) return kNoop;
  if (spare_steps < 0 || spare_steps > paddle.width + kSpareStepsToAim) {
    return Towards(paddle.centre(), landing.ball.column());
  }
  const ValueMap values = RateHeadings<kReboundsAhead>(landing, paddle, stage);
  const Paddle stroke = BestStroke(landing, paddle, values).paddle;
  return Towards(paddle.x, landing.steps == 1 ? stroke.x : stroke.previous_x);
}

}  // namespace gridcade::breakout
