#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "envs/minatar/minatar.h"

namespace gridcade::minatar_breakout {

using namespace minatar;

inline constexpr std::string_view kRules = R"(
Breakout. The field is 10 x 10 cells. The paddle is one cell in the bottom row, and moves a cell a
step. The ball moves diagonally, a cell a step, and bounces off the sides and the top. A brick that
it hits pays 1 and turns it back, unless it also met a brick in the step before.

When the ball comes down from row 8, a paddle right below it sends it up and onward, and a paddle in
the cell that it is heading for sends it back the way it came. Otherwise a life is lost. When the
ball comes down with no brick left, the three rows of bricks are put back.
)";

enum Channel : uint8_t { kPaddleChannel, kBallChannel, kTrailChannel, kBrickChannel };
inline constexpr std::array<Named, 4> kChannels = {{
    {"paddle", "the paddle", PlaneKind::kPlayer, role::kPlayer, '='},
    {"ball", "the ball", PlaneKind::kTracked, role::kTargets, 'o'},
    {"trail", "the ball's cell before this step", PlaneKind::kTracked, role::kShots, '.'},
    {"brick", "bricks", PlaneKind::kAnything, role::kPickUps, '#'},
}};

enum ObjectKind : uint8_t { kPaddleObject = 1, kBallObject, kBrickObject };
inline constexpr std::array<Named, 3> kObjectKinds = {{
    {"paddle", "0"},
    {"ball", "1 if it met a brick in the last step"},
    {"brick", "0"},
}};

inline constexpr int kFirstBrickRow = 1;
inline constexpr int kBrickRows = 3;

inline constexpr std::array<Named, 1> kCauses = {{
    {"missed", "the ball passed the paddle"},
}};

struct State : Progress {
  Cell paddle = {4, kLast};
  Cell ball;
  Cell trail;
  int8_t dx = 1;
  int8_t dy = 1;
  bool touched = false;  // The ball met a brick in the last step.
  Grid bricks;

  constexpr void LayBricks() { std::fill_n(&bricks.rows[kFirstBrickRow], kBrickRows, kFullRow); }

  void Fields(auto& field) {
    Progress::Fields(field);
    field("paddle", paddle);
    field("ball", ball);
    field("trail", trail);
    field("dx", dx, -1, 1);
    field("dy", dy, -1, 1);
    field("touched", touched);
    field("bricks", bricks);
  }
};

inline void SetUp(State& state) {
  state.LayBricks();
  state.dx = state.rng.Below(2) == 0 ? 1 : -1;
  state.ball = state.trail = Cell::At(EntryColumn(state.dx), 3);
}

inline Outcome Play(State& state, Action action) {
  const auto reverse = [](int8_t& heading) { heading = static_cast<int8_t>(-heading); };
  Outcome outcome;
  state.paddle.MoveAcross(action);
  const Cell ball = state.trail = state.ball;
  Cell target = Cell::At(ball.x + state.dx, std::min(ball.y + state.dy, kLast));
  if (!OnField(target.x)) {
    target.x = ball.x;
    reverse(state.dx);
  }
  const bool touches = target.y >= 0 && state.bricks.Has(target);
  if (target.y < 0) {
    target.y = 0;
    reverse(state.dy);
  } else if (touches && !state.touched) {
    outcome.points = state.bricks.Take(target);
    target.y = ball.y;
    reverse(state.dy);
  } else if (target.y == kLast) {
    if (state.bricks.columns() == 0) {
      state.LayBricks();
      state.status.NextStage();
    }
    outcome.fatal = state.paddle.x != ball.x && state.paddle.x != target.x;
    if (!outcome.fatal) {
      if (state.paddle.x != ball.x) reverse(state.dx);
      reverse(state.dy);
      target.y = ball.y;
    }
  }
  state.touched = touches;
  state.ball = target;
  return outcome;
}

struct Game : GameBase<State> {
  static constexpr Description kDescription = Describe({
      .name = "minatar_breakout",
      .title = "MinAtarBreakout",
      .summary = "Keep the ball in play with a paddle of one cell, and break the bricks",
      .channels = kChannels,
      .rules = kRules,
      .object_kinds = kObjectKinds,
      .causes = kCauses,
      .display_title = "MinAtar Breakout",
      .minimal_actions = kSomeActions<kNoop, kLeft, kRight>,
  });

  static void Observe(const State& state, auto& out) {
    out.Cell(kPaddleChannel, state.paddle.x, state.paddle.y);
    out.Cell(kBallChannel, state.ball.x, state.ball.y);
    out.Cell(kTrailChannel, state.trail.x, state.trail.y);
    out.Rows(kBrickChannel, state.bricks.rows);
    out.Focus(state.paddle.x, state.paddle.y);
  }

  static int ObjectRows(const FieldShape& field);
  static void ListObjects(const State& state, ObjectWriter& out);
};

}  // namespace gridcade::minatar_breakout
