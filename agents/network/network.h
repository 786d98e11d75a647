// An architecture with weights of its own, as the learner and a policy have.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "agents/network/architecture.h"

namespace gridcade::learn {

// Leaving such an array out would give another network than the one that was stored.
struct UnknownArray : std::invalid_argument {
  explicit UnknownArray(const std::string& name)
      : std::invalid_argument("the array " + name + " is no part of a network that is known here") {
  }
};

// Several threads may use one network at once, each with its own pass.
class Network {
 public:
  // The weights are random.
  Network(const NetworkShape& shape, uint64_t seed);
  // These two throw std::invalid_argument unless the arrays are exactly a network's. The second
  // takes the shape of one of the learner's networks from them.
  Network(const NetworkShape& shape, const Arrays& stored);
  explicit Network(const Arrays& stored);

  const Architecture& architecture() const { return *architecture_; }
  const NetworkShape& shape() const { return architecture_->shape(); }

  Arrays Weights() const;
  // Throws std::invalid_argument unless the arrays with this prefix are this network's weights.
  void CheckWeights(const std::string& prefix, const Arrays& arrays) const;
  // Lists the arrays of a block that holds the last of its parameters, in their stored form.
  template <class Block>
  void Visit(const std::string& prefix, Block& block, const auto& visit,
             Sign sign = Sign::kAny) const {
    const size_t left_out = weights.size() - block.size();
    for (const Parameter& parameter : architecture_->parameters()) {
      if (parameter.at < left_out) continue;
      auto* const own = &block[parameter.at - left_out];
      if (parameter.is_as_stored()) {
        visit(prefix + parameter.name, parameter.shape, own, sign);
        continue;
      }
      std::vector<float> stored(CountOf(parameter.shape));
      parameter.Store(own, stored.data());
      visit(prefix + parameter.name, parameter.shape, stored.data(), sign);
      if constexpr (!std::is_const_v<Block>) parameter.Load(stored.data(), own);
    }
  }

  // These two are the architecture's. `dense_gradient` is laid out as the dense weights are.
  void Forward(const Inputs& inputs, Pass& pass) const;
  Matrix Backward(Pass& pass, float* dense_gradient) const;

  Floats weights;
  const Kernels* kernels = &FastestKernels();

 private:
  Addresses<const float> addresses() const;

  std::shared_ptr<const Architecture> architecture_;
};

}  // namespace gridcade::learn
