// The shooter's expert. It works out where every enemy and bullet will be, and flies the safe path
// from which its next shots hit the most enemies that aren't doomed already.
#pragma once

#include "envs/shooter/shooter.h"

namespace gridcade::shooter {

Action Expert(const State& state);

}  // namespace gridcade::shooter
