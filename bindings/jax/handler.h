// What XLA calls. The inputs are keys, actions, parameters and states, the outputs are those of a
// pure::Call, and the one attribute is the game's id followed by the call's header.
#pragma once

#include "bindings/jax/xla_abi.h"

namespace gridcade::xla {

Error* RunOnCpu(const CallFrame* given);

}  // namespace gridcade::xla
