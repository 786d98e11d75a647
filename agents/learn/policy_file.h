// Reads a policy from a run's checkpoint, or from those that ship. docs/formats.md has both
// formats.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "agents/learn/policy.h"
#include "agents/learn/settings.h"
#include "envs/core/registry.h"

namespace gridcade::learn {

// A policy, with what is needed to know what its values mean.
struct TrainedPolicy {
  const GameEntry& game;
  SparseWriter writer;
  Policy policy;
  Settings settings;
  bool sign_reward;
  double reward_scale;  // Values are of rewards that were multiplied by this.
};

using SharedPolicy = std::shared_ptr<const TrainedPolicy>;

// Takes a file's bytes. Throws BadFile, whose message calls the file `name`.
SharedPolicy ParsePolicy(std::string_view bytes, const std::string& name);

// `path` is a file or a run's folder. Throws BadFile, or std::invalid_argument if the policy is
// another game's.
SharedPolicy LoadPolicy(const std::string& path, const Description& game);

// Null for a game, or a version of one, that ships with none.
SharedPolicy ShippedPolicy(const Description& game);

}  // namespace gridcade::learn
