#include "agents/scripted/strategy.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "agents/learn/strategies.h"
#include "agents/scripted/expert.h"
#include "agents/scripted/planner.h"
#include "envs/base/text.h"
#include "envs/core/registry.h"

namespace gridcade {
namespace {

constexpr int64_t kProbeNanoseconds = 5;
constexpr int64_t kExpertNanoseconds = 5'000;
constexpr int64_t kStickyExpertNanoseconds = 20'000;
constexpr int64_t kSimulatedStepNanoseconds = 50;

std::string_view NameIn(std::string_view spec) { return spec.substr(0, spec.find_first_of(":[")); }

Action ParseAction(std::string_view text, const Description& game) {
  for (int action = 0; action < game.num_actions(); ++action) {
    if (text == game.actions[action].name || text == Concat(action)) return action;
  }
  throw std::invalid_argument(Concat("there is no action '", text, "'; ", ActionsOf(game)));
}

// The text after "key=" in an agent's argument.
std::string_view ValueOf(std::string_view key, std::string_view argument, std::string_view agent) {
  if (!argument.starts_with(Concat(key, "="))) {
    throw std::invalid_argument(
        Concat(agent, " has no setting '", argument, "'; write ", agent, ":", key, "=VALUE"));
  }
  return argument.substr(key.size() + 1);
}

Strategy Random(const Description& game) {
  return {[count = game.num_actions()](const void*, const Status&, Rng& rng) {
            return static_cast<Action>(rng.Below(count));
          },
          kProbeNanoseconds};
}

Strategy Cycle(const std::vector<std::string_view>& names, const Description& game) {
  std::vector<Action> actions;
  actions.reserve(names.size());
  for (const std::string_view name : names) actions.push_back(ParseAction(name, game));
  return {[actions](const void*, const Status& status, Rng&) {
            return actions[status.steps % actions.size()];
          },
          kProbeNanoseconds};
}

Strategy ExpertPlayer(const Description& game, Probability epsilon, Stickiness stickiness) {
  return {[=, expert = ExpertOf(game)](const void* state, const Status&, Rng& rng) -> Action {
            if (epsilon.Draw(rng)) return rng.Below(expert->description.num_actions());
            return expert->choose(state, stickiness);
          },
          stickiness.none() ? kExpertNanoseconds : kStickyExpertNanoseconds};
}

Strategy PlannerOf(const Description& game, int budget) {
  return {[budget, &table = TableOf(game)](const void* state, const Status&, Rng& rng) {
            return Plan(table, state, budget, rng);
          },
          budget * kSimulatedStepNanoseconds};
}

learn::SharedPolicy PolicyIn(std::string_view spec, const Description& game) {
  const std::string_view name = spec.substr(0, spec.find(':'));
  if (name != spec) {
    return learn::LoadPolicy(Concat(ValueOf("policy", spec.substr(name.size() + 1), name)), game);
  }
  if (learn::SharedPolicy shipped = learn::ShippedPolicy(game)) return shipped;
  throw std::invalid_argument(Concat("no policy ships with ", game.name, "-v", game.rules_version,
                                     "; train one, and name its run: ", name, ":policy=PATH"));
}

}  // namespace

bool NamesAgent(std::string_view spec) {
  const std::string_view name = spec.substr(0, spec.find(':'));
  return std::any_of(kAgents.begin(), kAgents.end(),
                     [&](const Named& agent) { return NameIn(agent.name) == name; });
}

bool HasExpert(const Description& game) { return ExpertOf(game) != nullptr; }

Strategy ParseStrategy(std::string_view spec, const Description& game, Probability sticky_actions,
                       int view) {
  if (NameIn(spec) == "expert" && !HasExpert(game)) {
    throw std::invalid_argument(Concat(game.name, " has no expert"));
  }
  const Stickiness stickiness(sticky_actions);
  if (spec == "random") return Random(game);
  if (spec == "noop") return Cycle({"0"}, game);
  if (spec == "expert") return ExpertPlayer(game, Probability(0), stickiness);
  if (spec == "planner") return PlannerOf(game, kDefaultBudget);
  const std::string_view name = spec.substr(0, spec.find(':'));
  if (name == "trained") return learn::Greedy(PolicyIn(spec, game), view);
  if (name == "search") return learn::Searching(PolicyIn(spec, game));
  if (name != spec) {
    const std::string_view argument = spec.substr(name.size() + 1);
    if (name == "constant") return Cycle({argument}, game);
    if (name == "cycle") return Cycle(Split(argument, ','), game);
    if (name == "expert") {
      const std::string_view epsilon = ValueOf("epsilon", argument, name);
      return ExpertPlayer(game, Probability(ParseReal("epsilon", epsilon, 0, 1)), stickiness);
    }
    if (name == "planner") {
      const std::string_view budget = ValueOf("budget", argument, name);
      return PlannerOf(game, static_cast<int>(ParseInt("budget", budget, 1, kMaxBudget)));
    }
  }
  throw std::invalid_argument(
      Concat("there is no agent '", spec, "'; the agents are: ", ListOf(kAgents)));
}

}  // namespace gridcade
