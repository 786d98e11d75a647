// What XLA calls. The inputs are keys, actions, parameters and states, the outputs are those of a
// pure::Call, and the two attributes are the call's header and the game's spec.
#pragma once

#include "bindings/jax/xla_abi.h"

namespace gridcade::xla {

Error* RunOnCpu(const CallFrame* given);

}  // namespace gridcade::xla
