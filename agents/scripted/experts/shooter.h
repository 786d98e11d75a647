// The shooter's expert. It works out where every enemy and bullet will be, and flies the safe path
// from which its next shots hit the most enemies that aren't doomed already.
#pragma once

#include "agents/scripted/experts/stickiness.h"
#include "envs/shooter/shooter.h"

namespace gridcade::shooter {

Action Expert(const State& state, Stickiness stickiness = {});

}  // namespace gridcade::shooter
