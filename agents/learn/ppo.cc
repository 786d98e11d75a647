// Proximal policy optimisation (Schulman et al., 2017). Its loss is:
//
//   policy loss + value_weight * value loss - entropy_weight * entropy
//   - barrier_weight * mean log probability - imitation weight * the expert's action's log
//   probability
//
// The entropy's gradient vanishes as a policy becomes certain, but the barrier's does not.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "agents/learn/algorithm.h"

namespace gridcade::learn {
namespace {

// The policy's probabilities for a pass's samples. The arrays have a column for each sample, since
// a row of them would be too short for vectors.
class Probabilities {
 public:
  // The result lasts until this thread's next call.
  static const Probabilities& Of(const Pass& pass) {
    thread_local Probabilities own;
    const Kernels& kernels = FastestKernels();
    const Matrix& outputs = pass.outputs();
    const int size = own.size_ = outputs.rows;
    for (Floats* array : {&own.logits_, &own.log_probs_, &own.probs_}) {
      Grow(*array, size_t{1} * size * outputs.stride());
    }
    kernels.transpose(outputs.values, size, outputs.stride(), outputs.stride(), own.logits_.data(),
                      size);
    kernels.softmax(own.logits_.data(), NumActions(pass), size, own.log_probs_.data(),
                    own.probs_.data());
    return own;
  }

  float prob(int sample, int action) const { return probs_[action * size_ + sample]; }
  float log_prob(int sample, int action) const { return log_probs_[action * size_ + sample]; }

 private:
  int size_ = 0;
  Floats logits_;
  Floats log_probs_;
  Floats probs_;
};

class Ppo final : public Algorithm {
 public:
  explicit Ppo(const Settings& settings) : settings_(settings) {}

  std::span<const std::string_view> loss_names() const override { return kNames; }
  bool needs_expert(double progress) const override { return ImitationWeight(progress) > 0; }

  float Value(const Pass& pass, int sample) const override {
    return pass.outputs().row(sample)[NumActions(pass)];
  }

  void Act(const Pass& pass, double /*progress*/, Rng& rng, int first,
           Rollout& rollout) const override {
    const Probabilities& policy = Probabilities::Of(pass);
    const int num_actions = NumActions(pass);
    for (int i = 0; i < pass.size(); ++i) {
      float left = static_cast<float>(rng.Next() >> 40) * 0x1p-24F;
      int action = 0;
      for (int passed = 0; passed < num_actions - 1; ++passed) {
        left -= policy.prob(i, passed);
        action += left >= 0;
      }
      rollout.taken[first + i] = policy.log_prob(i, action);
      rollout.actions[first + i] = static_cast<Action>(action);
    }
  }

  // Generalised advantage estimation. The advantages are then normalised over the whole rollout.
  std::span<const float> Prepare(const Rollout& rollout, float reward_scale) override {
    const auto discount = static_cast<float>(settings_.discount);
    const auto carry = static_cast<float>(settings_.discount * settings_.gae_lambda);
    for (int at = rollout.size - 1; at >= 0; --at) {
      const float target = reward_scale * rollout.rewards[at] + discount * rollout.next_value(at);
      const float later = rollout.goes_on(at) ? advantages_[at + rollout.num_envs] : 0;
      advantages_[at] = target - rollout.values[at] + carry * later;
      returns_[at] = advantages_[at] + rollout.values[at];
    }

    const double mean = std::reduce(advantages_.begin(), advantages_.end(), 0.0) / rollout.size;
    const double squares = std::transform_reduce(
        advantages_.begin(), advantages_.end(), 0.0, std::plus(),
        [&](float advantage) { return (advantage - mean) * (advantage - mean); });
    const double scale = 1 / (std::sqrt(squares / std::max(rollout.size - 1, 1)) + 1e-8);
    for (float& advantage : advantages_) advantage = static_cast<float>((advantage - mean) * scale);
    return advantages_;
  }

  Losses Differentiate(const Rollout& rollout, std::span<const int32_t> samples, float weight,
                       double progress, Pass& pass) const override {
    const Probabilities& policy = Probabilities::Of(pass);
    const Matrix gradients = pass.NewGradient();
    const int num_actions = NumActions(pass);
    const auto clip_range = static_cast<float>(settings_.clip_range);
    const auto value_weight = static_cast<float>(settings_.value_weight);
    const auto entropy_weight = static_cast<float>(settings_.entropy_weight);
    const auto barrier_weight = static_cast<float>(settings_.barrier_weight);
    const float barrier_share = barrier_weight / static_cast<float>(num_actions);
    const float imitation_weight = rollout.has_expert_actions ? ImitationWeight(progress) : 0;
    Losses sums{};
    for (int i = 0; i < pass.size(); ++i) {
      const int at = samples[i];
      const Action taken = rollout.actions[at];
      const float ratio = std::exp(policy.log_prob(i, taken) - rollout.taken[at]);
      const float gain = ratio * advantages_[at];
      const float clipped_gain =
          std::clamp(ratio, 1 - clip_range, 1 + clip_range) * advantages_[at];
      const float error = Value(pass, i) - returns_[at];
      float entropy = 0;
      for (int action = 0; action < num_actions; ++action) {
        entropy -= policy.prob(i, action) * policy.log_prob(i, action);
      }
      sums[kPolicy] -= std::min(gain, clipped_gain);
      sums[kValue] += error * error;
      sums[kEntropy] += entropy;

      // A log probability's gradient is 1 for its own logit, less the probability for every logit.
      float* const gradient = gradients.row(i);
      const float push = gain <= clipped_gain ? gain : 0;
      const float pushes = push + barrier_weight + imitation_weight;
      for (int action = 0; action < num_actions; ++action) {
        const float spread = entropy_weight * (policy.log_prob(i, action) + entropy);
        gradient[action] = weight * (policy.prob(i, action) * (pushes + spread) - barrier_share);
      }
      gradient[taken] -= weight * push;
      if (imitation_weight > 0) {
        sums[kImitation] -= policy.log_prob(i, rollout.expert_actions[at]);
        gradient[rollout.expert_actions[at]] -= weight * imitation_weight;
      }
      gradient[num_actions] = weight * value_weight * 2 * error;
    }
    return sums;
  }

 private:
  enum : uint8_t { kPolicy, kValue, kEntropy, kImitation };
  static constexpr std::array<std::string_view, 4> kNames = {"policy_loss", "value_loss", "entropy",
                                                             "imitation_loss"};

  float ImitationWeight(double progress) const {
    if (progress >= settings_.imitation) return 0;
    return static_cast<float>(settings_.imitation_weight * (1 - progress / settings_.imitation));
  }

  Settings settings_;
  Floats advantages_ = Floats(size_t{1} * settings_.num_envs * settings_.rollout_steps);
  Floats returns_ = advantages_;
};

}  // namespace

std::unique_ptr<Algorithm> MakePpo(const Settings& settings) {
  return std::make_unique<Ppo>(settings);
}

}  // namespace gridcade::learn
