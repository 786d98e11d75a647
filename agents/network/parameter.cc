#include "agents/network/parameter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gridcade::learn {

Initialiser Constant(float value) {
  return [value](size_t, Rng&) { return value; };
}

Initialiser Uniform(float deviation) {
  return [limit = std::sqrt(3.0F) * deviation](size_t, Rng& rng) {
    return limit * (static_cast<float>(rng.Next() >> 40) * 0x1p-23F - 1);
  };
}

void Parameter::Load(const float* stored, float* weights) const {
  const int count = rows();
  const int used = columns();
  const int width = WholeVectors(used);
  if (used < width) std::fill_n(weights, size(), 0.0F);
  if (is_transposed) return FastestKernels().transpose(stored, used, count, count, weights, width);
  for (ptrdiff_t row = 0; row < count; ++row) {
    std::copy_n(stored + row * used, used, weights + row * width);
  }
}

void Parameter::Store(const float* weights, float* stored) const {
  const int count = rows();
  const int used = columns();
  const int width = WholeVectors(used);
  if (is_transposed) return FastestKernels().transpose(weights, count, used, width, stored, count);
  for (ptrdiff_t row = 0; row < count; ++row) {
    std::copy_n(weights + row * width, used, stored + row * used);
  }
}

int Parameters::Add(Parameter parameter) {
  parameter.at = num_weights();
  push_back(std::move(parameter));
  return static_cast<int>(size()) - 1;
}

}  // namespace gridcade::learn
