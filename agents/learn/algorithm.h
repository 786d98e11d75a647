// What tells one way of learning from another: how it acts, its targets and its loss. To add one,
// write a file like pqn.cc, and name it in settings.h and in learner.cc.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "agents/learn/rollout.h"
#include "agents/network/network.h"
#include "envs/base/rng.h"

namespace gridcade::learn {

// The numbers that an algorithm reports, in the order of its names for them.
using Losses = std::array<double, 4>;

// The network has an output for each action, and a last one.
inline int NumActions(const Pass& pass) { return pass.outputs().columns - 1; }

// Several threads call the const functions at once. `progress` runs from 0 to 1. None may throw. An
// algorithm keeps nothing from one update to the next, so a checkpoint has nothing of it.
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  virtual std::span<const std::string_view> loss_names() const = 0;
  virtual bool needs_expert(double /*progress*/) const { return false; }

  // What the network expects a sample's observation to be worth.
  virtual float Value(const Pass& pass, int sample) const = 0;
  // Writes the actions of the pass's samples, which are the rollout's from `first` on.
  virtual void Act(const Pass& pass, double progress, Rng& rng, int first,
                   Rollout& rollout) const = 0;
  // Works out the targets of a whole rollout, whose rewards are to be multiplied by `reward_scale`.
  // Returns how far each sample's is from what the network expected, in any unit.
  virtual std::span<const float> Prepare(const Rollout& rollout, float reward_scale) = 0;
  // Gives the pass the gradient of `weight` times the sum of the loss over these samples of the
  // rollout. Returns sums over them too.
  virtual Losses Differentiate(const Rollout& rollout, std::span<const int32_t> samples,
                               float weight, double progress, Pass& pass) const = 0;
};

std::unique_ptr<Algorithm> MakePpo(const Settings& settings);
std::unique_ptr<Algorithm> MakePqn(const Settings& settings);

}  // namespace gridcade::learn
