// Crush Roller's expert. It maps how soon a fish could be on each road, and takes the move that
// leads to the most paint while leaving it enough roads that it can reach first. A roller counts as
// a way out, and is pushed when that crushes a fish.
#pragma once

#include "agents/scripted/experts/stickiness.h"
#include "envs/crush_roller/crush_roller.h"

namespace gridcade::crush_roller {

Action Expert(const State& state, Stickiness stickiness = {});

}  // namespace gridcade::crush_roller
