#include "agents/network/policy.h"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

// A caller's observation may have any length, and zeros anywhere.
std::span<const Feature> WithoutLastZeros(std::span<const Feature> obs) {
  while (!obs.empty() && obs.back() == 0) obs = obs.first(obs.size() - 1);
  return obs;
}

}  // namespace

PolicyOutput PolicyOutput::InOwnActions(const ActionMap& map) const {
  PolicyOutput own;
  own.num_actions_ = static_cast<int>(map.offered.size());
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

Policy::Policy(Network network, Head head) : network_(std::move(network)), head_(head) {
  network_.kernels = network_.kernels->exact;
}

PolicyOutput Policy::Forward(std::span<const Feature> features, Memory* memory) const {
  struct Room {
    Pass pass;  // A learner's pass may be in use while its opponent decides.
    std::vector<Feature> stacked;
    const Memory none{};
  };
  thread_local Room room;
  auto& [pass, stacked, none] = room;
  const Memory& before = memory ? *memory : none;
  const FeatureList sample = before.Stacked(features, stacked);
  network_.Forward({{&sample, 1}, {1, &before}}, pass);

  PolicyOutput output;
  const int count = output.num_actions_ = num_actions();
  float* const outputs = output.outputs_.data();
  std::copy_n(pass.outputs().values, count + 1, outputs);
  if (head_ == Head::kActionValues) {
    for (int action = 0; action < count; ++action) outputs[action] += outputs[count];
    outputs[count] = outputs[output.likeliest()];
  }
  if (memory && remembers()) {
    memory->Keep(network_.shape(), sample, pass.states().values, output.likeliest());
  }
  return output;
}

void Policy::Evaluate(std::span<const Feature> obs, int length, float* logits, float* values,
                      Memory* memories) const {
  if (length < 1 || obs.size() % length != 0) {
    throw std::invalid_argument(
        Concat("got ", obs.size(), " features for observations of length ", length));
  }
  const int num_features = network_.shape().num_features;
  for (const Feature feature : obs) {
    if (feature >= 0 && feature < num_features) continue;
    throw std::invalid_argument(Concat("an observation has feature ", feature,
                                       "; this network has features 0-", num_features - 1));
  }
  for (; !obs.empty(); obs = obs.subspan(length)) {
    const PolicyOutput output =
        Forward(WithoutLastZeros(obs.first(length)), memories ? memories++ : nullptr);
    logits = std::ranges::copy(output.logits(), logits).out;
    *values++ = output.value();
  }
}

}  // namespace gridcade::learn
