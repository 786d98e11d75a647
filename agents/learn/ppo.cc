#include "agents/learn/ppo.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "agents/scripted/expert.h"
#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

// What a seed is derived for.
enum Purpose : uint8_t { kWeights, kActions, kOrder = 3 };

constexpr double kMaxBytes = 8e9;
// Measured in the largest game: its state and buffers, and the copies that saving and loading make.
constexpr double kBytesForEnv = 8200;
// Its observation, and its entry in each of the rollout's other arrays.
constexpr double kBytesForSample = kSparseLength * sizeof(Feature) + 64;

NetworkShape ShapeFor(const Description& game, const Settings& settings) {
  return {SparseWriter(game).num_features(), settings.width, settings.hidden_width,
          game.num_actions()};
}

Settings Checked(const Settings& settings, const Engine& model) {
  CheckSettings(settings);
  for (int game = 0; settings.imitation > 0 && game < model.games().size(); ++game) {
    if (HasExpert(model.game(game))) continue;
    throw std::invalid_argument(
        Concat("imitation needs an expert, and ", model.game(game).name, " has none"));
  }
  const double samples = settings.num_envs * (settings.rollout_steps + 1.0);
  const double minibatch = std::min<double>(samples, settings.minibatch_size);
  const double dense_size = ShapeFor(model.spaces(), settings).dense_size();
  const double bytes =
      settings.num_envs * kBytesForEnv + samples * kBytesForSample +
      minibatch * sizeof(float) * (kSparseLength + settings.width + dense_size / kMaxPassSize);
  if (bytes > kMaxBytes) {
    throw std::invalid_argument(Concat("these settings need ", std::ceil(bytes / 1e9),
                                       " GB, and the limit is ", kMaxBytes / 1e9,
                                       "; lower num_envs, rollout_steps or minibatch_size"));
  }
  return settings;
}

Action Draw(const Pass& pass, int sample, int num_actions, Rng& rng) {
  float left = static_cast<float>(rng.Next() >> 40) * 0x1p-24F;
  int action = 0;
  for (int passed = 0; passed < num_actions - 1; ++passed) {
    left -= pass.prob(sample, passed);
    action += left >= 0;
  }
  return static_cast<Action>(action);
}

// The copy is megabytes, which one thread would make while the others wait.
void CopyWeights(const Network& from, Network& to, Workers& workers) {
  constexpr int kPiece = 1 << 15;
  const int size = static_cast<int>(from.rows.size());
  workers.ForEach(PiecesOf(size, kPiece), [&](int piece) {
    const int at = piece * kPiece;
    std::copy_n(&from.rows[at], std::min(kPiece, size - at), &to.rows[at]);
  });
  to.dense = from.dense;
}

}  // namespace

Rollout::Rollout(const Settings& settings)
    : obs(size_t{1} * settings.num_envs * (settings.rollout_steps + 1) * kSparseLength),
      features(obs.size() / kSparseLength),
      actions(features.size() - settings.num_envs),
      expert_actions(actions.size()),
      log_probs(actions.size()),
      values(features.size()),
      rewards(actions.size()),
      ended(actions.size()),
      end_values(actions.size()) {}

void Losses::Add(const Losses& other, double weight) {
  policy += weight * other.policy;
  value += weight * other.value;
  entropy += weight * other.entropy;
  imitation += weight * other.imitation;
}

Learner::Learner(std::string_view game, const Options& options, const Settings& settings,
                 uint64_t seed)
    : model_(game, 1, ForLearning(options)),
      settings_(Checked(settings, model_)),
      workers_(model_.max_threads()),
      seed_(static_cast<int64_t>(seed)),
      groups_(MakeGroups(game, this->options(), settings.num_envs, seed)),
      network_(ShapeFor(model_.spaces(), settings), SeedFor(kWeights, 0)),
      optimiser_(network_.shape),
      reward_scale_{std::vector<double>(settings.num_envs)},
      rollout_(settings),
      advantages_(num_samples()),
      returns_(num_samples()),
      last_good_network_(network_) {}

std::vector<int64_t> Learner::Collect() {
  rollout_.has_expert_actions = ImitationWeight(progress_) > 0;
  workers_.ForEach(static_cast<int>(groups_.size()), [&](int group) { Play(*groups_[group]); });
  collected_ = true;
  std::vector<int64_t> scores;
  for (const auto& group : groups_) {
    scores.insert(scores.end(), group->scores.begin(), group->scores.end());
  }
  return scores;
}

std::vector<int> Learner::ScoredEnvs() const {
  std::vector<int> envs;
  for (const auto& group : groups_) {
    envs.insert(envs.end(), group->scored_envs.begin(), group->scored_envs.end());
  }
  return envs;
}

// Fills the group's part of the rollout.
void Learner::Play(EnvGroup& group) {
  const auto obs_at = [&](size_t sample) { return &rollout_.obs[sample * kSparseLength]; };
  Rng rng(SeedFor(kActions, group.first));
  group.scores.clear();
  group.scored_envs.clear();
  group.Observe(obs_at(group.first));

  for (int step = 0; step < settings_.rollout_steps; ++step) {
    const int first = step * settings_.num_envs + group.first;
    const Pass& pass = Forward(group, step);
    std::array<int, kEnvsInGroup> lives{};
    for (int slot = 0; slot < group.size(); ++slot) {
      const Action action = Draw(pass, slot, network_.shape.num_actions, rng);
      rollout_.actions[first + slot] = action;
      rollout_.log_probs[first + slot] = pass.log_prob(slot, action);
      lives[slot] = group.engine.status(slot).lives;
    }
    if (rollout_.has_expert_actions) group.WriteExpertActions(&rollout_.expert_actions[first]);
    group.Step(&rollout_.actions[first], obs_at(first + settings_.num_envs));
    Record(group, step, lives);
  }
  Forward(group, settings_.rollout_steps);
}

// Runs the network on the group's observations at a step, and keeps their values.
const Pass& Learner::Forward(const EnvGroup& group, int step) {
  const size_t first = step * settings_.num_envs + group.first;
  for (size_t at = first; at < first + group.size(); ++at) {
    rollout_.features[at] = WithoutPadding(&rollout_.obs[at * kSparseLength]);
  }
  Pass& pass = Pass::OfThisThread();
  network_.Forward(std::span(rollout_.features).subspan(first, group.size()), pass);
  for (int slot = 0; slot < group.size(); ++slot) rollout_.values[first + slot] = pass.value(slot);
  return pass;
}

// Keeps what came of the step that the group has just taken.
void Learner::Record(EnvGroup& group, int step, std::span<const int> lives_before) {
  const Outputs& out = group.out();
  const auto power = static_cast<float>(settings_.reward_power);
  for (int slot = 0; slot < group.size(); ++slot) {
    const int at = step * settings_.num_envs + group.first + slot;
    const bool episode_ended = out.terminated[slot] || out.truncated[slot];
    const InfoOutputs& info = episode_ended ? out.final_info : out.info;
    const bool lost_life = info.lives[slot] < lives_before[slot];
    const bool nothing_follows = out.terminated[slot] || (lost_life && settings_.life_ends_return);
    if (out.truncated[slot] || info.lives[slot] == 0) {
      group.scores.push_back(info.score[slot]);
      group.scored_envs.push_back(group.first + slot);
    }

    const float reward = out.reward[slot];
    rollout_.rewards[at] = (power == 1 || reward == 0 ? reward : std::pow(reward, power)) -
                           static_cast<float>(lost_life ? settings_.life_cost : 0);
    rollout_.ended[at] = episode_ended || nothing_follows;
    rollout_.end_values[at] = 0;
    if (out.truncated[slot] && !nothing_follows) {
      const auto* final_obs =
          reinterpret_cast<const Feature*>(out.final_obs) + slot * kSparseLength;
      Pass& pass = Pass::OfThisThread();
      network_.Forward(std::array{WithoutPadding(final_obs)}, pass);
      rollout_.end_values[at] = pass.value(0);
    }
  }
}

Losses Learner::Learn(double progress, const Poll& poll) {
  if (!(progress >= 0 && progress <= 1)) {
    throw std::invalid_argument(Concat("progress is ", progress, "; it must be from 0 to 1"));
  }
  if (!collected_) throw std::runtime_error("there is no rollout to learn from; collect one first");
  collected_ = false;
  const DenormalsAsZero fast;
  CopyWeights(network_, last_good_network_, workers_);
  const Optimiser last_good_optimiser = optimiser_;
  const RewardScale last_good_scale = reward_scale_;
  Losses mean;
  try {
    mean = Update(progress, poll);
  } catch (...) {
    std::swap(network_, last_good_network_);
    optimiser_ = last_good_optimiser;
    reward_scale_ = last_good_scale;
    throw;
  }
  updates_ += updates_ < INT64_MAX;
  progress_ = progress;
  return mean;
}

Losses Learner::Update(double progress, const Poll& poll) {
  EstimateAdvantages(UpdateRewardScale());
  Losses mean;
  const int minibatches = PiecesOf(num_samples(), settings_.minibatch_size);
  for (int epoch = 0; epoch < settings_.epochs; ++epoch) {
    const std::vector<int32_t> order = Order(epoch);
    for (int first = 0; first < num_samples(); first += settings_.minibatch_size) {
      if (poll) poll();
      const int size = std::min(settings_.minibatch_size, num_samples() - first);
      mean.Add(OptimiserStep(std::span(order).subspan(first, size), progress),
               1.0 / minibatches / settings_.epochs);
    }
  }

  if (!std::isfinite(mean.policy + mean.value + gradient_.norm()) || !AnswersAreFinite()) {
    throw Diverged(Concat("learning diverged after ", updates_,
                          " updates, and the weights are the last good ones; start a new run with "
                          "a lower learning_rate"));
  }
  return mean;
}

// Returns what to multiply rewards by.
double Learner::UpdateRewardScale() {
  auto [count, total, squares] = reward_scale_.moments;
  for (int at = 0; at < num_samples();) {
    for (double& sum : reward_scale_.returns) {
      sum = sum * settings_.discount + rollout_.rewards[at];
      total += sum;
      squares += sum * sum;
      if (rollout_.ended[at++]) sum = 0;
    }
  }
  count += num_samples();
  reward_scale_.moments = {count, total, squares};
  return RewardScaleOf(reward_scale_.moments);
}

// Generalised advantage estimation. The advantages are then normalised over the whole rollout.
void Learner::EstimateAdvantages(double reward_scale) {
  const auto scale = static_cast<float>(reward_scale);
  const auto discount = static_cast<float>(settings_.discount);
  const auto carry = static_cast<float>(settings_.discount * settings_.gae_lambda);
  const int samples = num_samples();
  for (int at = samples - 1; at >= 0; --at) {
    const int next = at + settings_.num_envs;
    const float next_value = rollout_.ended[at] ? rollout_.end_values[at] : rollout_.values[next];
    const float later = rollout_.ended[at] || next >= samples ? 0 : advantages_[next];
    advantages_[at] =
        scale * rollout_.rewards[at] + discount * next_value - rollout_.values[at] + carry * later;
    returns_[at] = advantages_[at] + rollout_.values[at];
  }

  const double mean = std::reduce(advantages_.begin(), advantages_.end(), 0.0) / samples;
  const double squares = std::transform_reduce(
      advantages_.begin(), advantages_.end(), 0.0, std::plus(),
      [&](float advantage) { return (advantage - mean) * (advantage - mean); });
  const double normaliser = 1 / (std::sqrt(squares / std::max(samples - 1, 1)) + 1e-8);
  for (float& advantage : advantages_)
    advantage = static_cast<float>((advantage - mean) * normaliser);
}

std::vector<int32_t> Learner::Order(int epoch) const {
  Rng rng(SeedFor(kOrder, epoch));
  std::vector<int32_t> order(num_samples());
  for (int sample = 0; sample < num_samples(); ++sample) {
    order[sample] = sample;
    std::swap(order[sample], order[rng.Below(sample + 1)]);
  }
  return order;
}

// One step of the optimiser.
Losses Learner::OptimiserStep(std::span<const int32_t> minibatch, double progress) {
  const int size = static_cast<int>(minibatch.size());
  std::vector<FeatureList> features(size);
  for (int i = 0; i < size; ++i) features[i] = rollout_.features[minibatch[i]];
  const auto imitation_weight =
      static_cast<float>(rollout_.has_expert_actions ? ImitationWeight(progress) : 0);

  std::vector<Losses> sums(PiecesOf(size, kMaxPassSize));
  const auto loss = [&](int first, Pass& pass) {
    sums[first / kMaxPassSize] =
        Differentiate(minibatch.subspan(first, pass.size()), 1.0F / size, imitation_weight, pass);
  };
  gradient_.Compute(network_, features, loss, workers_);

  const double rate = settings_.learning_rate * (1 - progress);
  optimiser_.Step(gradient_, settings_.max_gradient_norm, rate, rate * settings_.row_rate_scale,
                  network_, workers_);

  Losses mean;
  for (const Losses& sum : sums) mean.Add(sum, 1.0 / size);
  return mean;
}

// Gives the pass the gradient of `weight` times the sum of this loss, and returns the terms' sums:
//
//   policy loss + value_weight * value loss - entropy_weight * entropy
//   - barrier_weight * mean log probability - imitation_weight * the expert's action's log
//   probability
//
// The entropy's gradient vanishes as a policy becomes certain, but the barrier's does not.
Losses Learner::Differentiate(std::span<const int32_t> samples, float weight,
                              float imitation_weight, Pass& pass) const {
  const int num_actions = network_.shape.num_actions;
  const auto clip_range = static_cast<float>(settings_.clip_range);
  const auto value_weight = static_cast<float>(settings_.value_weight);
  const auto entropy_weight = static_cast<float>(settings_.entropy_weight);
  const auto barrier_weight = static_cast<float>(settings_.barrier_weight);
  Losses sums;
  for (int i = 0; i < pass.size(); ++i) {
    const int at = samples[i];
    const Action taken = rollout_.actions[at];
    const float ratio = std::exp(pass.log_prob(i, taken) - rollout_.log_probs[at]);
    const float gain = ratio * advantages_[at];
    const float clipped_gain = std::clamp(ratio, 1 - clip_range, 1 + clip_range) * advantages_[at];
    const float error = pass.value(i) - returns_[at];
    float entropy = 0;
    for (int action = 0; action < num_actions; ++action) {
      entropy -= pass.prob(i, action) * pass.log_prob(i, action);
    }
    sums.policy -= std::min(gain, clipped_gain);
    sums.value += error * error;
    sums.entropy += entropy;

    // A log probability's gradient is 1 for its own logit, less the probability for every logit.
    const float push = gain <= clipped_gain ? gain : 0;
    const float pushes = push + barrier_weight + imitation_weight;
    for (int action = 0; action < num_actions; ++action) {
      const float spread = entropy_weight * (pass.log_prob(i, action) + entropy);
      pass.logit_gradient(i, action) =
          weight * (pass.prob(i, action) * (pushes + spread) - barrier_weight / num_actions);
    }
    pass.logit_gradient(i, taken) -= weight * push;
    if (imitation_weight > 0) {
      sums.imitation -= pass.log_prob(i, rollout_.expert_actions[at]);
      pass.logit_gradient(i, rollout_.expert_actions[at]) -= weight * imitation_weight;
    }
    pass.value_gradient(i) = weight * value_weight * 2 * error;
  }
  return sums;
}

// No loss has yet been computed with the last step's weights.
bool Learner::AnswersAreFinite() const {
  Pass& pass = Pass::OfThisThread();
  network_.Forward(std::span(rollout_.features).first(std::min(num_samples(), kMaxPassSize)), pass);
  return pass.finite();
}

double Learner::ImitationWeight(double progress) const {
  if (progress >= settings_.imitation) return 0;
  return settings_.imitation_weight * (1 - progress / settings_.imitation);
}

// Every update has seeds of its own, so the state needs no random generator.
uint64_t Learner::SeedFor(uint64_t purpose, uint64_t index) const {
  return DeriveSeed(DeriveSeed(HashNumber(seed_) ^ purpose, updates_), index);
}

void Learner::Visit(auto& self, const auto& visit) {
  Network::Visit(self.network_, "network.", visit);
  Optimiser::Visit(self.optimiser_, "optimiser.", visit);
  visit("reward.returns", {self.settings_.num_envs}, self.reward_scale_.returns.data());
  visit("reward.moments", {3}, self.reward_scale_.moments.data());
  visit("seed", {}, &self.seed_);
  visit("updates", {}, &self.updates_, Sign::kNotNegative);
  visit("progress", {}, &self.progress_, Sign::kNotNegative);
}

Arrays Learner::Save() const {
  Arrays state;
  Visit(*this, SaveTo{state});
  SaveSnapshots(groups_, state);
  return state;
}

void Learner::Load(const Arrays& state) {
  network_.CheckWeights("network.", state);
  Visit(*this, CheckIn{state});
  EnvGroups groups = MakeGroups(model_.games().name(), options(), settings_.num_envs, 0);
  LoadSnapshots(state, groups);
  groups_ = std::move(groups);
  Visit(*this, LoadFrom{state});
  collected_ = false;
}

}  // namespace gridcade::learn
