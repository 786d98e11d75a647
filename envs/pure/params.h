#pragma once

#include <cstdint>

#include "envs/pure/call.h"

namespace gridcade::pure {

// One environment's parameters. It draws as EpisodeDraws would with the same choices.
class Params {
 public:
  constexpr Params(const Call& call, int at)
      : shape_(call.shape), row_(call.params + static_cast<size_t>(at) * call.shape.row) {}

  constexpr int32_t max_steps() const { return row_[kMaxStepsParam]; }
  constexpr int32_t num_levels() const { return row_[kNumLevelsParam]; }
  constexpr int32_t first_level(int run) const { return row_[kFirstListParam + run]; }

  constexpr int64_t DrawLevel(uint64_t bits) const {
    if (num_levels() == 0) return kNoLevel;
    const uint64_t index = bits % (static_cast<uint64_t>(num_levels()) * shape_.first_levels);
    return first_level(static_cast<int>(index / num_levels())) +
           static_cast<int64_t>(index % num_levels());
  }

  constexpr int64_t DrawOption(size_t option, uint64_t bits) const {
    const int32_t* choices = row_ + kFirstListParam + shape_.first_levels;
    for (size_t before = 0; before < option; ++before) choices += shape_.choices[before];
    return choices[shape_.choices[option] > 1 ? bits % shape_.choices[option] : 0];
  }

  constexpr Fault Check(const Constants& constants, int at) const {
    if (max_steps() < 1) return {at, Fault::kMaxSteps, max_steps()};
    if (num_levels() < 0 || (num_levels() > 0 && !constants.has_levels)) {
      return {at, Fault::kNumLevels, num_levels()};
    }
    for (int run = 0; run < shape_.first_levels; ++run) {
      if (first_level(run) < 0 || first_level(run) > INT32_MAX - num_levels()) {
        return {at, Fault::kFirstLevel, first_level(run)};
      }
      if (first_level(run) != 0 && num_levels() == 0) {
        return {at, Fault::kUnusedFirstLevel, first_level(run)};
      }
    }
    const int32_t* choice = row_ + kFirstListParam + shape_.first_levels;
    for (int option = 0; option < constants.num_options; ++option) {
      for (int left = shape_.choices[option]; left > 0; --left, ++choice) {
        if (*choice < constants.ranges[option].min || *choice > constants.ranges[option].max) {
          return {at, Fault::kFirstOption + option, *choice};
        }
      }
    }
    return {};
  }

 private:
  const ParamShape& shape_;
  const int32_t* row_;
};

}  // namespace gridcade::pure
