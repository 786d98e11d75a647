// The agents that play by a policy: `trained` and `search`.
#pragma once

#include "agents/learn/policy_file.h"
#include "agents/scripted/strategy.h"

namespace gridcade::learn {

// Takes the action that the policy finds likeliest.
Strategy Greedy(const SharedPolicy& trained);

Strategy Searching(const SharedPolicy& guide);

}  // namespace gridcade::learn
