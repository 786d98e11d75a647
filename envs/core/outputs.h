// Where a batch writes its results.
#pragma once

#include <cstdint>

#include "envs/core/events.h"
#include "envs/core/slot.h"

namespace gridcade {

// Arrays with one entry a slot. Either all of the first four are given or none.
struct InfoOutputs {
  int64_t* score = nullptr;
  int64_t* lives = nullptr;
  int64_t* stage = nullptr;
  int64_t* level_id = nullptr;  // -1 unless the level is a generated one.
  ByOption<int32_t>* started_with = nullptr;
};

// Where a call writes, with one entry a slot. Observations and info are left out if null.
struct Outputs {
  uint8_t* obs = nullptr;
  InfoOutputs info;
  // A step needs these three.
  float* reward = nullptr;
  bool* terminated = nullptr;
  bool* truncated = nullptr;
  // In same-step mode a step writes these for the slots whose episodes end, and only for those.
  uint8_t* final_obs = nullptr;
  InfoOutputs final_info;
  // A step writes these if they are given. Like the reward, they are the step's in every mode.
  EventCounts* events = nullptr;
};

template <AnyGame G>
constexpr void WriteInfo(const Slot<G>& slot, const InfoOutputs& info, size_t at) {
  if (info.started_with) {
    for (size_t i = 0; i < slot.started_with.size(); ++i) {
      info.started_with[at][i] = slot.started_with[i];
    }
  }
  if (!info.score) return;
  info.score[at] = slot.state.status.score;
  info.lives[at] = slot.state.status.lives;
  info.stage[at] = slot.state.status.stage;
  info.level_id[at] = slot.level_id;
}

// StepSlot, and what happened in the step.
template <AnyGame G>
constexpr float StepCounting(const EpisodeRules& rules, Slot<G>& slot, Action action,
                             EventCounts& events) {
  const EventCounts before = TalliesOf<G>(slot.state);
  const float reward = StepSlot(rules, slot, action);
  events = TalliesOf<G>(slot.state);
  for (size_t kind = 0; kind < before.size(); ++kind) events[kind] -= before[kind];
  // A game may also give lives.
  if (static_cast<int8_t>(events.front()) < 0) events.front() = 0;
  return reward;
}

}  // namespace gridcade
