// Breakout's expert. It follows the ball's flight to the paddle's row, and meets it with the part
// of the paddle, and the motion, whose rebound breaks the most bricks and can be reached again.
#pragma once

#include "envs/breakout/breakout.h"

namespace gridcade::breakout {

Action Expert(const State& state);

}  // namespace gridcade::breakout
