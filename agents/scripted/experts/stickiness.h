// How the experts allow for sticky actions. Whether this step repeats the last action is out of
// their hands, so they needn't know that action. What they can choose is the action that the steps
// after this one may repeat, and so they value it by where it leads if it does.
#pragma once

#include <cstdint>

#include "envs/base/rng.h"

namespace gridcade {

class Stickiness {
 public:
  constexpr Stickiness() = default;
  constexpr explicit Stickiness(Probability probability)
      : parts_(static_cast<int16_t>(probability.PartsOf(1 << kBits))) {}

  constexpr bool none() const { return parts_ == 0; }

  // The mean value of a step that carries out the best action, unless it repeats the last one.
  // The two values must differ by less than 2^23, and by no more than a Value holds.
  template <class Value>
  constexpr Value Mean(Value best, Value repeated) const {
    const auto loss = static_cast<Value>(best - repeated);
    return static_cast<Value>(best - ((loss * parts_) >> kBits));
  }

 private:
  static constexpr int kBits = 8;

  int16_t parts_ = 0;  // The probability of a repeat, out of 2^kBits.
};

}  // namespace gridcade
