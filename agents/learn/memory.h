// What a network carries from one step of a game to the next.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/learn/shape.h"
#include "envs/obs/sparse.h"

namespace gridcade::learn {

// The last action before the first step of a game.
inline constexpr int8_t kNoAction = -1;

// As it is made, it is that of the first step of a game.
struct Memory {
  // After a step. `features` are all that the network read in it, the earlier ones too.
  void Keep(const NetworkShape& shape, FeatureList features, const float* new_state, int action);
  // For the first step of the next game.
  void Clear();

  int8_t last_action = kNoAction;
  std::vector<float> state;      // The recurrent layer's. With no last action it counts as 0.
  std::vector<Feature> earlier;  // The rows that a stack adds to those of the next observation.
};

// The arrays "memory.*", unless the network remembers nothing.
void SaveMemories(const NetworkShape& shape, std::span<const Memory> memories, Arrays& arrays);
// Throws std::invalid_argument if they don't fit.
std::vector<Memory> LoadMemories(const NetworkShape& shape, int count, const Arrays& arrays);

}  // namespace gridcade::learn
