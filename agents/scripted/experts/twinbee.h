// TwinBee's expert. It flies the safe path that best serves its errand: to juggle a bell to the
// colour that it needs and catch it, to stay under the boss, to burst a cloud or to bomb a turret.
// On the way it lines up on enemies, and it holds fire when a shot would spoil a bell.
#pragma once

#include "agents/scripted/experts/stickiness.h"
#include "envs/twinbee/twinbee.h"

namespace gridcade::twinbee {

Action Expert(const State& state, Stickiness stickiness = {});

}  // namespace gridcade::twinbee
