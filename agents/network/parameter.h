// A named array of a layer's weights.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "agents/network/arrays.h"
#include "agents/network/kernels.h"
#include "envs/base/rng.h"

namespace gridcade::learn {

// Gives the first value of a weight, by its index in the stored array.
using Initialiser = std::function<float(size_t index, Rng& rng)>;

Initialiser Constant(float value);
// Draws evenly around 0.
Initialiser Uniform(float deviation);

// A layer works on a matrix with a row for each input, padded with zeros to whole vectors. Files
// and PyTorch have the *stored* form, which has no padding and may be transposed.
struct Parameter {
  int columns() const { return static_cast<int>(is_transposed ? shape.front() : shape.back()); }
  int rows() const { return static_cast<int>(CountOf(shape) / columns()); }
  size_t size() const { return size_t{1} * rows() * WholeVectors(columns()); }
  bool is_as_stored() const { return !is_transposed && columns() % kWidthMultiple == 0; }

  void Load(const float* stored, float* weights) const;
  void Store(const float* weights, float* stored) const;

  std::string name;
  Dimensions shape;  // The stored form's.
  Initialiser initial = Constant(0);
  bool is_transposed = false;
  size_t at = 0;  // Its place in a block that has all of a network's weights.
};

class Parameters : public std::vector<Parameter> {
 public:
  // Returns its index.
  int Add(Parameter parameter);
  size_t num_weights() const { return empty() ? 0 : back().at + back().size(); }
};

}  // namespace gridcade::learn
