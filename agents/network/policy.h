// A network that plays. It uses the exact kernels, and takes one observation at a time, so it gives
// the same bits on every processor and for any batch.
#pragma once

#include <array>
#include <span>

#include "agents/network/network.h"
#include "agents/network/obs_reader.h"
#include "envs/spaces/common.h"

namespace gridcade::learn {

// What a network's outputs mean.
enum class Head : uint8_t {
  kActorCritic,   // There is a logit for each action, and then the value.
  kActionValues,  // An action's value is its own output plus one more that all actions share.
  kActionsOnly,   // There is only an output for each action, which is taken for its value.
};

// What a policy makes of one observation. A Q-network's logits are the actions' values, and its
// value is the largest of them.
class PolicyOutput {
 public:
  std::span<const float> logits() const { return std::span(outputs_).first(num_actions_); }
  float value() const { return outputs_[num_actions_]; }
  // The first of them, if several are as likely.
  Action likeliest() const;
  // From the offered actions to a game's own, each with the largest logit of those that mean it.
  PolicyOutput InOwnActions(const ActionMap& map) const;

 private:
  friend class Policy;

  int num_actions_ = 0;
  std::array<float, kMaxLogits + 1> outputs_;
};

// Several threads may use one at once.
class Policy {
 public:
  // `layout` is that of the planes that Evaluate takes.
  Policy(Network network, Head head, PlanesLayout layout = PlanesLayout::kPacked);

  const Network& network() const { return network_; }
  int num_actions() const { return network_.shape().num_outputs - (head_ != Head::kActionsOnly); }
  bool remembers() const { return network_.shape().remembers(); }
  bool has_probabilities() const { return head_ == Head::kActorCritic; }

  // Takes one sample, which is not checked. Without a memory, it is the first step of a game. With
  // one, the step is added to it, as if the likeliest action were taken.
  PolicyOutput Forward(std::span<const Feature> features, Memory* memory = nullptr) const;

  // Writes a row of logits and a value for each observation, or throws std::invalid_argument and
  // changes nothing. `memories` is null, or has one for each observation.
  void Evaluate(const ObsBatch& obs, float* logits, float* values,
                Memory* memories = nullptr) const;

 private:
  Network network_;
  Head head_;
  ObsReader reader_;
};

}  // namespace gridcade::learn
