#include "agents/network/policy.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace gridcade::learn {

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

Policy::Policy(Network network, Head head, PlanesLayout layout)
    : network_(std::move(network)), head_(head), reader_(network_.shape(), layout) {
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
  std::copy_n(pass.outputs().values, pass.outputs().columns, outputs);
  for (int action = 0; head_ == Head::kActionValues && action < count; ++action) {
    outputs[action] += outputs[count];
  }
  if (!has_probabilities()) outputs[count] = outputs[output.likeliest()];
  if (memory && remembers()) {
    memory->Keep(network_.shape(), sample, pass.states().values, output.likeliest());
  }
  return output;
}

void Policy::Evaluate(const ObsBatch& obs, float* logits, float* values, Memory* memories) const {
  Samples samples;
  reader_.Read(obs, 0, static_cast<int>(obs.size), samples);
  for (const auto& [features, size] : samples.lists) {
    const PolicyOutput output =
        Forward({features, features + size}, memories ? memories++ : nullptr);
    logits = std::ranges::copy(output.logits(), logits).out;
    *values++ = output.value();
  }
}

}  // namespace gridcade::learn
