// PQN (Gallici et al., 2024): Q(lambda) on many environments at once, with layer normalisation in
// the place of a replay buffer and a target network. Its loss is half the squared error of the
// value of the action that was taken.
#include <algorithm>

#include "agents/learn/algorithm.h"

namespace gridcade::learn {
namespace {

class Pqn final : public Algorithm {
 public:
  explicit Pqn(const Settings& settings) : settings_(settings) {}

  std::span<const std::string_view> loss_names() const override { return kNames; }

  float Value(const Pass& pass, int sample) const override {
    return Q(pass, sample, Best(pass, sample));
  }

  void Act(const Pass& pass, double progress, Rng& rng, int first,
           Rollout& rollout) const override {
    const double fallen = progress < settings_.exploration ? progress / settings_.exploration : 1;
    const Probability epsilon(1 - (1 - settings_.final_epsilon) * fallen);
    for (int i = 0; i < pass.size(); ++i) {
      const int action = epsilon.Draw(rng) ? rng.Below(NumActions(pass)) : Best(pass, i);
      rollout.actions[first + i] = static_cast<Action>(action);
      rollout.taken[first + i] = Q(pass, i, action);
    }
  }

  // Peng's Q(lambda), which doesn't cut a return at a random action.
  std::span<const float> Prepare(const Rollout& rollout, float reward_scale) override {
    const auto discount = static_cast<float>(settings_.discount);
    const auto lambda = static_cast<float>(settings_.q_lambda);
    for (int at = rollout.size - 1; at >= 0; --at) {
      const float next = rollout.next_value(at);
      const float later = rollout.goes_on(at) ? targets_[at + rollout.num_envs] : next;
      targets_[at] =
          reward_scale * rollout.rewards[at] + discount * (next + lambda * (later - next));
      errors_[at] = targets_[at] - rollout.taken[at];
    }
    return errors_;
  }

  Losses Differentiate(const Rollout& rollout, std::span<const int32_t> samples, float weight,
                       double /*progress*/, Pass& pass) const override {
    const Matrix gradients = pass.NewGradient();
    Losses sums{};
    for (int i = 0; i < pass.size(); ++i) {
      const Action taken = rollout.actions[samples[i]];
      const float value = Q(pass, i, taken);
      const float error = value - targets_[samples[i]];
      sums[kLoss] += error * error / 2;
      sums[kActionValue] += value;
      gradients.row(i)[taken] = gradients.row(i)[NumActions(pass)] = weight * error;
    }
    return sums;
  }

 private:
  enum : uint8_t { kLoss, kActionValue };
  static constexpr std::array<std::string_view, 2> kNames = {"q_loss", "action_value"};

  static float Q(const Pass& pass, int sample, int action) {
    const float* const outputs = pass.outputs().row(sample);
    return outputs[action] + outputs[NumActions(pass)];
  }

  static int Best(const Pass& pass, int sample) {
    const float* const outputs = pass.outputs().row(sample);
    int best = 0;
    float largest = outputs[0];
    for (int action = 1; action < NumActions(pass); ++action) {
      best += (outputs[action] > largest) * (action - best);
      largest = std::max(largest, outputs[action]);
    }
    return best;
  }

  Settings settings_;
  Floats targets_ = Floats(size_t{1} * settings_.num_envs * settings_.rollout_steps);
  Floats errors_ = targets_;
};

}  // namespace

std::unique_ptr<Algorithm> MakePqn(const Settings& settings) {
  return std::make_unique<Pqn>(settings);
}

}  // namespace gridcade::learn
