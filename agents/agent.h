// A built-in agent that plays every slot of an engine, on the engine's threads.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "agents/player.h"
#include "agents/scripted/strategy.h"

namespace gridcade {

class Agent final : public Player {
 public:
  // `spec` is one of kAgents, such as "expert:epsilon=0.1". The engine must outlive the agent.
  Agent(std::string_view spec, Engine& engine, uint64_t seed = FreshEntropy());

  // From here on the slot plays as a lone environment's agent with this seed would.
  void StartEpisode(int slot, uint64_t seed) override;
  // A slot whose episode has ended gets action 0.
  void Act(std::span<Action> actions, const Poll& poll = {}) override;

 private:
  Engine& engine_;
  std::vector<Strategy> strategies_;  // By game.
  std::vector<Rng> rngs_;
};

PlayerFactory AgentNamed(std::string spec);

}  // namespace gridcade
