// The agents that play by a policy: `trained` and `search`.
#pragma once

#include "agents/learn/policy_file.h"
#include "agents/scripted/strategy.h"

namespace gridcade::learn {

// Takes the action that the policy finds likeliest. `view` is the environment's, or 0.
Strategy Greedy(const SharedPolicy& trained, int view);

// It reads the state, so only the view that its guide was trained with applies.
Strategy Searching(const SharedPolicy& guide);

}  // namespace gridcade::learn
