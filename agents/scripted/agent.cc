#include "agents/agent.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "envs/base/text.h"

namespace gridcade {
namespace {

// Work between two polls, which bounds how long Ctrl-C waits.
constexpr int64_t kRoundNanoseconds = 100'000'000;

// Unrelated to the stream of an environment that was given the same seed.
Rng StreamFor(uint64_t seed, int slot) {
  constexpr uint64_t kAgentDomain = 0x6167656e74;  // "agent"
  return Rng(DeriveSeed(Mix(seed ^ kAgentDomain), slot));
}

}  // namespace

Agent::Agent(std::string_view spec, Engine& engine, uint64_t seed)
    : engine_(engine), rngs_(engine.num_envs()) {
  const EnvSettings& settings = engine.settings();
  for (int game = 0; game < engine.games().size(); ++game) {
    strategies_.push_back(
        ParseStrategy(spec, engine.game(game), settings.sticky_actions, settings.obs.view));
  }
  for (int slot = 0; slot < engine.num_envs(); ++slot) rngs_[slot] = StreamFor(seed, slot);
}

void Agent::StartEpisode(int slot, uint64_t seed) {
  engine_.RequireSlot(slot);
  rngs_[slot] = StreamFor(seed, 0);
}

void Agent::Act(std::span<Action> actions, const Poll& poll) {
  engine_.RequireStarted();
  const int count = engine_.num_envs();
  if (std::cmp_not_equal(actions.size(), count)) {
    throw std::invalid_argument(Concat("got room for ", actions.size(), " actions, not ", count));
  }
  const int64_t nanoseconds = strategies_.front().nanoseconds;
  const int round =
      static_cast<int>(std::max<int64_t>(kRoundNanoseconds / nanoseconds, engine_.max_threads()));
  for (int first = 0; first < count; first += round) {
    if (poll) poll();
    engine_.Share(std::min(round, count - first), nanoseconds, [&](int begin, int end) {
      for (int slot = first + begin; slot < first + end; ++slot) {
        actions[slot] = 0;
        if (engine_.ended(slot)) continue;
        const Strategy& strategy = strategies_[slot % strategies_.size()];
        const Action own = strategy.choose(engine_.state(slot), engine_.status(slot), rngs_[slot]);
        actions[slot] = engine_.ActionFor(slot, own);
      }
    });
  }
}

PlayerFactory AgentNamed(std::string spec) {
  return [spec = std::move(spec)](Engine& engine) { return std::make_unique<Agent>(spec, engine); };
}

}  // namespace gridcade
