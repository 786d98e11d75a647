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

}  // namespace gridcade
