// The random generator of every game and agent. It is integer arithmetic with a fixed result, so
// trajectories match on every compiler and CPU.
#pragma once

#include <cstdint>

namespace gridcade {

inline constexpr uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;

// SplitMix64's output function: a bijection in which every input bit reaches every output bit.
constexpr uint64_t HashNumber(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// The seed of stream `index` of `seed`. Neighbouring seeds share no streams, as they would with
// `seed + index`.
constexpr uint64_t DeriveSeed(uint64_t seed, uint64_t index) {
  return HashNumber(HashNumber(seed + kGoldenGamma) ^ HashNumber(~index));
}

class Rng {
 public:
  constexpr Rng() = default;
  constexpr explicit Rng(uint64_t seed) : state_(HashNumber(seed)) {}

  constexpr uint64_t Next() { return HashNumber(state_ += kGoldenGamma); }

  // Uniform in [0, count), for count >= 1. The bias is under count / 2^32.
  constexpr int Below(int count) {
    return static_cast<int>(((Next() >> 32) * static_cast<uint64_t>(count)) >> 32);
  }

  // Uniform in [low, high].
  constexpr int Between(int low, int high) { return low + Below(high - low + 1); }

  // True `times` times in `out_of`.
  constexpr bool Chance(int times, int out_of) { return Below(out_of) < times; }

  void Fields(auto& field) { field("state", state_); }

 private:
  uint64_t state_ = 0;
};

// A probability from 0 to 1, rounded once so that drawing it needs no floating point.
class Probability {
 public:
  constexpr explicit Probability(double probability = 0)
      : threshold_(static_cast<uint64_t>(probability * 0x1p32)) {}

  // Takes nothing from `rng` when the probability is 0.
  constexpr bool Draw(Rng& rng) const { return threshold_ != 0 && (rng.Next() >> 32) < threshold_; }

  // The probability as so many parts of `whole`, rounded up, so that only a probability of 0 gives
  // 0.
  constexpr int PartsOf(int whole) const {
    return static_cast<int>((threshold_ * static_cast<uint64_t>(whole) + UINT32_MAX) >> 32);
  }

 private:
  uint64_t threshold_;
};

}  // namespace gridcade
