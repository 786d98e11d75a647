#pragma once

#include "game.h"

namespace gridcade::ladder {

inline Action Expert(const State& state) { return state.lit ? kUp : kNoop; }

}  // namespace gridcade::ladder
