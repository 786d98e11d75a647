// A network's list of layers, without its weights:
//
//   RowSum or Convolution, Activation, then Dense (or Recurrent) and Activation for each further
//   width, and a Dense head. With no widths, the first layer is the head.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "agents/network/layer.h"
#include "agents/network/shape.h"

namespace gridcade::learn {

inline constexpr int kMaxParameters = 4 * kMaxLayers + 16;

// Where each parameter's weights, or their gradients, lie.
template <class Float>
using Addresses = std::array<Float*, kMaxParameters>;

// What a network makes of some samples, with all that is needed to go back through it.
class Pass {
 public:
  Pass() = default;
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  // Each thread has one, so that its memory stays in that thread's cache.
  static Pass& OfThisThread();

  int size() const { return outputs_->rows; }
  const Matrix& outputs() const { return *outputs_; }
  // The recurrent layer's after each sample. Without one, it has no columns.
  const Matrix& states() const { return states_; }

  // Returns the loss's gradient by the outputs as zeros, for the caller to set before Backward.
  Matrix NewGradient();
  const Matrix& gradient() const { return gradient_.matrix(); }

 private:
  friend class Architecture;

  std::vector<Trace> traces_;
  const Matrix* outputs_ = nullptr;
  Matrix states_;
  Scratch gradient_;
};

class Architecture {
 public:
  // Throws std::invalid_argument unless the shape passes CheckShape.
  explicit Architecture(NetworkShape shape);

  const NetworkShape& shape() const { return shape_; }
  const Parameters& parameters() const { return parameters_; }
  // Any table of rows comes first in a block of weights. The rest are the *dense* weights.
  size_t table_size() const { return shape_.convolution ? 0 : parameters_.front().size(); }
  size_t dense_size() const { return parameters_.num_weights() - table_size(); }
  Addresses<float> InDenseBlock(float* block) const;

  // Every feature must be below num_rows.
  void Forward(const Kernels& kernels, const Addresses<const float>& weights, const Inputs& inputs,
               Pass& pass) const;
  // Writes the gradients of the dense weights. Returns that of each sample's sum of rows.
  Matrix Backward(const Kernels& kernels, const Addresses<const float>& weights,
                  const Addresses<float>& gradients, Pass& pass) const;

 private:
  NetworkShape shape_;
  Parameters parameters_;
  std::vector<std::unique_ptr<const Layer>> layers_;
};

}  // namespace gridcade::learn
