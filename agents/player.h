// Whatever chooses actions for an engine's slots: a built-in agent, or a policy in Python.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "envs/base/poll.h"
#include "envs/engine.h"

namespace gridcade {

class Player {
 public:
  virtual ~Player() = default;

  // Says that the slot has just been reset with this seed.
  virtual void StartEpisode(int slot, uint64_t seed) = 0;
  // Writes an action for every slot.
  virtual void Act(std::span<Action> actions, const Poll& poll) = 0;
};

using PlayerFactory = std::function<std::unique_ptr<Player>(Engine& engine)>;

}  // namespace gridcade
