// Breakout's expert. It follows the ball's flight to the paddle's row, and meets it with the part
// of the paddle, and the motion, whose rebound breaks the most bricks and can be reached again.
// Under sticky actions it weighs each stroke against the chance of missing the ball.
#pragma once

#include "agents/scripted/experts/stickiness.h"
#include "envs/breakout/breakout.h"

namespace gridcade::breakout {

Action Expert(const State& state, Stickiness stickiness = {});

}  // namespace gridcade::breakout
