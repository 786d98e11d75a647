// A network that plays. Unlike the learner's products, each of its sums is taken in one fixed
// order, so it gives the same bits on every processor and for any batch.
#pragma once

#include <array>
#include <span>

#include "agents/learn/network.h"
#include "envs/spaces/common.h"

namespace gridcade::learn {

// What a policy makes of one observation.
class PolicyOutput {
 public:
  std::span<const float> logits() const { return std::span(outputs_).first(num_actions_); }
  float value() const { return outputs_[num_actions_]; }
  // The first of them, if several are as likely.
  Action likeliest() const;
  // From the common actions to a game's own, each with the largest logit of those that mean it.
  PolicyOutput InOwnActions(const ActionMap& map) const;

 private:
  friend class Policy;

  int num_actions_ = 0;
  std::array<float, WholeVectors(kMaxLogits + 1)> outputs_;
};

// Several threads may use one at once.
class Policy {
 public:
  explicit Policy(Network network);

  const Network& network() const { return network_; }

  // Every feature must be below num_features.
  PolicyOutput Forward(FeatureList features) const;

  // Takes any number of observations, each `length` long, and writes a row of logits and a value
  // for each. Throws std::invalid_argument for a feature that the network doesn't have.
  void Evaluate(std::span<const Feature> obs, int length, float* logits, float* values) const;

 private:
  // A dense layer with a row for each input, so that inputs of 0 can be skipped.
  struct Layer {
    Layer(const float* weight, const float* biases, int num_inputs, int num_outputs);

    int inputs;
    int width;
    Floats rows;
    Floats bias;
  };

  // out = layer(relu(in))
  void Apply(const Layer& layer, const float* in, float* out) const;

  Network network_;
  Layer hidden_;
  Layer head_;
};

}  // namespace gridcade::learn
