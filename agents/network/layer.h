// What every layer of a network does. A layer holds no weights and no results, so any number of
// threads and passes may use it at once.
#pragma once

#include <any>
#include <span>

#include "agents/network/memory.h"
#include "agents/network/parameter.h"

namespace gridcade::learn {

// What a network reads in one pass.
struct Inputs {
  std::span<const FeatureList> samples;
  Sequences sequences;
};

// A matrix that keeps its memory from one pass to the next.
class Scratch {
 public:
  const Matrix& Shaped(int rows, int columns) {
    Grow(values_, size_t{1} * rows * WholeVectors(columns));
    return matrix_ = {values_.data(), rows, columns};
  }
  const Matrix& matrix() const { return matrix_; }

 private:
  Floats values_;
  Matrix matrix_;
};

// Where a layer keeps what its Backward needs of its Forward, in a type of its own.
class Trace {
 public:
  template <class Kept>
  Kept& As() {
    Kept* const kept = std::any_cast<Kept>(&kept_);
    return kept ? *kept : kept_.emplace<Kept>();
  }

 private:
  std::any kept_;
};

class Layer {
 public:
  struct Call {
    const Kernels& kernels;
    const float* const* weights;  // These two have an address for each of the network's parameters.
    float* const* gradients;
    const Inputs& inputs;  // Only Forward may read them.
    Matrix& states;        // A recurrent layer puts its state after each sample here.
  };

  virtual ~Layer() = default;

  // Each matrix has a row for each sample. A layer may work in the one that it is given.

  // Takes the values of the layer below, and returns its own. Both last as long as the pass. They
  // are never copied, which would cost a policy a tenth of its time.
  virtual const Matrix& Forward(const Call& call, const Matrix& below, Trace& trace) const = 0;
  // Takes the gradient of its values, writes those of its weights, and returns that of `below`.
  virtual Matrix Backward(const Call& call, const Matrix& gradient, Trace& trace) const = 0;
};

}  // namespace gridcade::learn
