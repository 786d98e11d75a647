// Proximal policy optimisation on sparse observations. Call Collect and Learn in turn.
//
// On one machine, a seed gives the same weights with any number of threads, and across Save and
// Load. One thread at a time may use a learner.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "agents/learn/env_groups.h"
#include "agents/learn/optimiser.h"
#include "agents/learn/settings.h"
#include "envs/base/poll.h"

namespace gridcade::learn {

// An update met numbers that are not finite, and was undone.
struct Diverged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Each has an entry for each sample, at step * num_envs + env. `obs`, `features` and `values` have
// one step more.
struct Rollout {
  explicit Rollout(const Settings& settings);

  Aligned<Feature> obs;
  Aligned<FeatureList> features;  // Of `obs`, without the padding.
  Aligned<Action> actions;
  Aligned<Action> expert_actions;  // Only while `has_expert_actions`.
  Floats log_probs;
  Floats values;
  Floats rewards;          // After reward_power and life_cost.
  Aligned<uint8_t> ended;  // Whether the return ends with this step.
  // Where it does, what stands for the next value: the final observation's after a truncation.
  Floats end_values;
  bool has_expert_actions = false;
};

// Means over samples.
struct Losses {
  double policy = 0;
  double value = 0;
  double entropy = 0;
  double imitation = 0;

  void Add(const Losses& other, double weight);
};

class Learner {
 public:
  // `options` are the environments', whose num_threads is the learner's.
  Learner(std::string_view game, const Options& options, const Settings& settings, uint64_t seed);

  // Fills the rollout, and returns the scores of the games that ended in it.
  std::vector<int64_t> Collect();
  // The environment of each of those scores.
  std::vector<int> ScoredEnvs() const;
  // Trains on the rollout. `progress` runs from 0 to 1. Returns the mean over the minibatches.
  // If it throws Diverged, or `poll` throws between two minibatches, the weights, the optimiser and
  // the reward scale are as they were.
  Losses Learn(double progress, const Poll& poll = {});

  // All that an exact continuation needs. The rollout is left out, so save after Learn.
  Arrays Save() const;
  // Changes nothing if it throws.
  void Load(const Arrays& state);

  const Settings& settings() const { return settings_; }
  const Options& options() const { return model_.settings().options; }
  const Network& network() const { return network_; }
  const Rollout& rollout() const { return rollout_; }
  int num_samples() const { return settings_.num_envs * settings_.rollout_steps; }
  int num_threads() const { return workers_.threads(); }
  // The order in which the next Learn takes the samples in this epoch.
  std::vector<int32_t> Order(int epoch) const;

 private:
  // Divides rewards by the spread of the discounted return so far, whatever a game pays.
  struct RewardScale {
    std::vector<double> returns;
    std::array<double, 3> moments{};  // The count, the sum and the sum of squares.
  };

  void Play(EnvGroup& group);
  const Pass& Forward(const EnvGroup& group, int step);
  void Record(EnvGroup& group, int step, std::span<const int> lives_before);
  Losses Update(double progress, const Poll& poll);
  double UpdateRewardScale();
  void EstimateAdvantages(double reward_scale);
  Losses OptimiserStep(std::span<const int32_t> minibatch, double progress);
  Losses Differentiate(std::span<const int32_t> samples, float weight, float imitation_weight,
                       Pass& pass) const;
  bool AnswersAreFinite() const;
  double ImitationWeight(double progress) const;
  uint64_t SeedFor(uint64_t purpose, uint64_t index) const;

  static void Visit(auto& self, const auto& visit);

  Engine model_;  // One environment, which checks the options and answers for them.
  Settings settings_;
  Workers workers_;
  int64_t seed_;
  int64_t updates_ = 0;
  double progress_ = 0;  // At the last update.
  EnvGroups groups_;
  Network network_;
  Optimiser optimiser_;
  RewardScale reward_scale_;

  bool collected_ = false;
  Rollout rollout_;
  Floats advantages_;
  Floats returns_;
  Gradient gradient_;
  Network last_good_network_;
};

}  // namespace gridcade::learn
