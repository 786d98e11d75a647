// What a call does to its environments: it checks them, steps or resets them, observes and seals.
#pragma once

#include "envs/core/stepper.h"
#include "envs/pure/call.h"

namespace gridcade::pure {

using RunRange = Fault(const Constants& constants, const Stepper& game, LevelCache& levels,
                       const Call& call, int begin, int end);

RunRange* FastestRunRange();

}  // namespace gridcade::pure
