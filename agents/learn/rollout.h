// The samples between two updates.
#pragma once

#include <cstdint>

#include "agents/learn/settings.h"
#include "agents/network/memory.h"
#include "envs/spaces/description.h"

namespace gridcade::learn {

// Each array has an entry for each sample, at step * num_envs + env. `features`, `values` and
// `last_actions` have one step more.
struct Rollout {
  explicit Rollout(const Settings& settings)
      : num_envs(settings.num_envs), size(num_envs * settings.rollout_steps) {}

  // What follows a sample is worth this, unless its return goes on.
  float next_value(int at) const { return ended[at] ? end_values[at] : values[at + num_envs]; }
  // Whether the next step of the sample's return is in the rollout.
  bool goes_on(int at) const { return !ended[at] && at + num_envs < size; }

  int num_envs;
  int size;
  Aligned<FeatureList> features = Aligned<FeatureList>(size + num_envs);
  Floats values = Floats(size + num_envs);
  Aligned<Action> actions = Aligned<Action>(size);
  Floats taken = Floats(size);    // That action's log probability, or in a Q-network its value.
  Floats rewards = Floats(size);  // After reward_power and life_cost.
  Aligned<uint8_t> ended = Aligned<uint8_t>(size);  // Whether the return ends with this step.
  // Where it does, what stands for the next value: the final observation's after a truncation.
  Floats end_values = Floats(size);
  bool has_expert_actions = false;
  Aligned<Action> expert_actions = Aligned<Action>(size);
  Aligned<int8_t> last_actions = Aligned<int8_t>(size + num_envs);
  std::vector<Memory> starts;  // Each environment's memory at the first step.
};

}  // namespace gridcade::learn
