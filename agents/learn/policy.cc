#include "agents/learn/policy.h"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

// A caller's observation may have any length, and zeros anywhere.
FeatureList WithoutLastZeros(FeatureList obs) {
  while (!obs.empty() && obs.back() == 0) obs = obs.first(obs.size() - 1);
  return obs;
}

}  // namespace

PolicyOutput PolicyOutput::InOwnActions(const ActionMap& map) const {
  PolicyOutput own;
  own.num_actions_ = static_cast<int>(map.common.size());
  own.outputs_.fill(std::numeric_limits<float>::lowest());
  for (int action = 0; action < num_actions_; ++action) {
    float& logit = own.outputs_[map.own[action]];
    logit = std::max(logit, outputs_[action]);
  }
  own.outputs_[own.num_actions_] = value();
  return own;
}

Action PolicyOutput::likeliest() const {
  const std::span<const float> all = logits();
  return static_cast<Action>(std::max_element(all.begin(), all.end()) - all.begin());
}

Policy::Layer::Layer(const float* weight, const float* biases, int num_inputs, int num_outputs)
    : inputs(num_inputs), width(WholeVectors(num_outputs)), rows(inputs * width), bias(width) {
  std::copy_n(biases, num_outputs, bias.begin());
  for (int output = 0; output < num_outputs; ++output) {
    for (int input = 0; input < inputs; ++input) rows[input * width + output] = *weight++;
  }
}

Policy::Policy(Network network)
    : network_(std::move(network)),
      hidden_(&network_.dense[network_.shape.hidden_weight_at()],
              &network_.dense[network_.shape.hidden_bias_at()], network_.shape.width,
              network_.shape.hidden_width),
      head_(&network_.dense[network_.shape.head_weight_at()],
            &network_.dense[network_.shape.head_bias_at()], network_.shape.hidden_width,
            network_.shape.num_outputs()) {}

PolicyOutput Policy::Forward(FeatureList features) const {
  alignas(kCacheLineBytes) std::array<float, kMaxWidth> first;
  alignas(kCacheLineBytes) std::array<float, kMaxWidth> second;
  network_.kernels->sum_rows(network_.rows.data(), network_.shape.width, features.data(),
                             static_cast<int>(features.size()), network_.dense.data(),
                             first.data());
  Apply(hidden_, first.data(), second.data());
  PolicyOutput output;
  output.num_actions_ = network_.shape.num_actions;
  Apply(head_, second.data(), output.outputs_.data());
  return output;
}

void Policy::Apply(const Layer& layer, const float* in, float* out) const {
  std::array<int32_t, kMaxWidth> active;
  int count = 0;
  for (int input = 0; input < layer.inputs; ++input) {
    active[count] = input;
    count += in[input] > 0;
  }
  network_.kernels->sum_scaled_rows(layer.rows.data(), layer.width, active.data(), count, in,
                                    layer.bias.data(), out);
}

void Policy::Evaluate(std::span<const Feature> obs, int length, float* logits,
                      float* values) const {
  if (length < 1 || obs.size() % length != 0) {
    throw std::invalid_argument(
        Concat("got ", obs.size(), " features for observations of length ", length));
  }
  const int num_features = network_.shape.num_features;
  for (const Feature feature : obs) {
    if (feature >= 0 && feature < num_features) continue;
    throw std::invalid_argument(Concat("an observation has feature ", feature,
                                       "; this network has features 0-", num_features - 1));
  }
  for (; !obs.empty(); obs = obs.subspan(length)) {
    const PolicyOutput output = Forward(WithoutLastZeros(obs.first(length)));
    logits = std::ranges::copy(output.logits(), logits).out;
    *values++ = output.value();
  }
}

}  // namespace gridcade::learn
