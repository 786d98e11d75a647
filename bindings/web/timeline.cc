#include "bindings/web/timeline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "agents/eval/agent_names.h"
#include "bindings/web/catalogue.h"

namespace gridcade::web {
namespace {

Options OptionsToPlay(const Setup& setup) {
  RequireOffered(FindGame(setup.game), setup.options);
  const Options options = setup.OptionsWithBots();
  return ForWholeEpisodes(setup.agent.empty() ? options : Resolve({setup.game, options}).options);
}

}  // namespace

std::string Setup::SpecOf(const std::string& name) const {
  return policy.empty() || (name != "trained" && name != "search") ? name
                                                                   : name + ":policy=" + policy;
}

Options Setup::OptionsWithBots() const {
  Options all = options;
  for (const Option& option : OptionsOf(FindGame(game))) {
    if (option.type != OptionType::kAgent) continue;
    const std::string name(option.name);
    if (has_one_seat)
      all.try_emplace(name, policy.empty() ? DefaultAgent(FindGame(game)) : "trained");
    if (all.contains(name)) all[name] = SpecOf(all[name]);
  }
  return all;
}

Timeline::Timeline(const Setup& setup) : Timeline(setup, OptionsToPlay(setup)) {}

Timeline::Timeline(const Setup& setup, const Options& options)
    : seed_(setup.seed), engine_(setup.game, RowsOfMatch(FindGame(setup.game), options), options) {
  engine_.Reset({.seeds = Seeds(engine_.rows(), seed_)});
  if (setup.has_one_seat) renderer_.DrawForPlayer();
  if (setup.has_one_seat && engine_.rows() > 1) {
    throw std::invalid_argument("a person plays one seat, so the others need agents");
  }
  if (!setup.agent.empty()) agent_.emplace(setup.SpecOf(setup.agent), engine_, seed_);
  if (setup.SpecOf(setup.agent) != setup.agent) {
    policy_ = learn::LoadPolicy(setup.policy, engine_.game());
  }
  Arrive();
}

Timeline::Timeline(const Replay& replay)
    : Timeline(Setup{replay.game, replay.options, replay.seed}) {
  is_replay_ = true;
  actions_ = played_ = replay.actions;
  length_ = replay.steps();
}

std::optional<Action> Timeline::next_action() const {
  const int64_t at = step() * engine_.rows();
  return at < std::ssize(actions_) ? std::optional(actions_[at]) : std::nullopt;
}

void Timeline::Seek(int64_t target) {
  target = std::max<int64_t>(target, 0);
  const auto nearest = std::min<int64_t>(target / kStepsPerSnapshot, std::ssize(snapshots_) - 1);
  if (target < step() || nearest * kStepsPerSnapshot > step()) {
    engine_.Load(std::array<std::string_view, 1>{snapshots_[nearest]}, std::array{0});
  }
  while (step() < target && next_action()) {
    Advance();
    Arrive();
  }
}

void Timeline::Play() {
  if (next_action()) throw std::invalid_argument("this step already has its action");
  if (finished()) return;
  actions_.push_back(joystick_.TakeAction(engine_.state(0)));
  Advance();
  Arrive();
}

std::vector<double> Timeline::Probabilities() const {
  // A Q-network has values of actions, and no probabilities.
  if (!policy_ || !policy_->policy.has_probabilities()) return {};
  const size_t actions = engine_.game().num_actions();
  const auto logits = std::span(logits_).subspan(step() * actions, actions);
  const double largest = std::ranges::max(logits);
  std::vector<double> probabilities;
  for (const float logit : logits) probabilities.push_back(std::exp(logit - largest));
  const double sum = std::reduce(probabilities.begin(), probabilities.end());
  for (double& probability : probabilities) probability /= sum;
  return probabilities;
}

std::span<const float> Timeline::values() const {
  return std::span(values_).first(std::min<size_t>(values_.size(), step() + 1));
}

std::span<const uint8_t> Timeline::Observation() {
  observation_.resize(engine_.rows() * engine_.obs_bytes());
  engine_.Report({observation_.data()});
  return std::span(observation_).first(engine_.obs_bytes());
}

std::span<const uint8_t> Timeline::DrawRgba(int frame) {
  constexpr size_t kBytesPerPixel = 4;
  indices_.resize(static_cast<size_t>(renderer_.width()) * renderer_.height());
  rgba_.resize(indices_.size() * kBytesPerPixel, UINT8_MAX);
  renderer_.DrawIndexed(0, frame, indices_.data());
  const Rgb* const palette = renderer_.palette().data();
  uint8_t* pixel = rgba_.data();
  for (const uint8_t index : indices_) {
    *reinterpret_cast<Rgb*>(pixel) = palette[index];
    pixel += kBytesPerPixel;
  }
  return rgba_;
}

Replay Timeline::ToReplay() const {
  return MakeReplay(engine_.entry().name, WithoutBots(PlayOptions(engine_.settings().options)),
                    seed_, played_);
}

void Timeline::Advance() {
  const auto own = std::span(actions_).subspan(step() * engine_.rows(), engine_.rows());
  std::vector<Action> offered;
  for (const Action action : own) offered.push_back(engine_.ActionFor(0, action));
  engine_.Step(offered, buffers_.outputs());
  if (step() <= length_) return;
  const auto last_actions = engine_.entry().match.last_actions;
  std::ranges::copy(last_actions ? last_actions(engine_.state(0)) : own,
                    std::back_inserter(played_));
}

void Timeline::Arrive() {
  length_ = std::max(length_, step());
  if (step() == std::ssize(snapshots_) * kStepsPerSnapshot) snapshots_.push_back(engine_.Save(0));
  if (agent_ && !next_action() && !finished()) {
    std::vector<Action> chosen(engine_.rows());
    agent_->Act(chosen);
    for (const Action action : chosen) actions_.push_back(engine_.OwnAction(0, action));
  }
  if (!policy_ || std::ssize(logits_) > step() * engine_.game().num_actions()) return;
  const learn::PolicyOutput output = policy_->Forward(engine_.state(0), engine_.sight(0), &memory_);
  logits_.insert(logits_.end(), output.logits().begin(), output.logits().end());
  if (const std::optional<Action> action = next_action()) {
    policy_->Took(*action, memory_);
    values_.push_back(output.value());
  }
}

}  // namespace gridcade::web
