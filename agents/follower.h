// A policy's memory of a slot that others step, and may reset or load.
#pragma once

#include <cstdint>

#include "agents/network/memory.h"
#include "envs/base/memory.h"
#include "envs/engine.h"

namespace gridcade {

class Follower {
 public:
  // The memory with which to decide in the slot's present state. It is kept if that is the state
  // that was last asked about, or one step after it, whatever was played and loaded in between.
  learn::Memory& At(const Engine& engine, int slot);

 private:
  // Whether a loaded slot has the state in `seen_`, after so many steps more. It spoils `seen_`.
  bool LeadsTo(const GameTable& game, const void* slot, int64_t steps);

  Block seen_;  // A copy of the slot.
  uint32_t loads_ = 0;
  learn::Memory before_;
  learn::Memory memory_;
};

}  // namespace gridcade
