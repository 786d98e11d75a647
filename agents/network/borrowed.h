// A network whose weights belong to PyTorch or JAX. They may change between any two calls, so
// nothing is kept of them. Any number of threads may call it, and the number that work for one
// call changes no result.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "agents/network/architecture.h"
#include "agents/network/obs_reader.h"

namespace gridcade::learn {

// What Backward needs of one Forward. Its memory goes to later tapes when it is destroyed.
class Tape {
 public:
  Tape();
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape();

 private:
  friend class BorrowedNetwork;
  struct Part;

  std::vector<std::unique_ptr<Part>> parts_;
};

class BorrowedNetwork {
 public:
  // Only a convolution heeds `layout`.
  BorrowedNetwork(const NetworkShape& shape, PlanesLayout layout);

  const Architecture& architecture() const { return architecture_; }

  // Weights and their gradients are in their stored form, with an address for each parameter.
  // `outputs` and their `gradient` have a row for each sample, with no padding.

  // Throws std::invalid_argument for a wrong observation. `tape` is null, or new.
  void Forward(const ObsBatch& obs, std::span<const float* const> weights, float* outputs,
               Tape* tape, int threads) const;
  // The weights must be those of the tape's Forward. One thread at a time may use a tape.
  void Backward(Tape& tape, std::span<const float* const> weights, const float* gradient,
                std::span<float* const> gradients, int threads) const;

 private:
  // The result lasts until this thread's next call.
  Addresses<const float> Loaded(std::span<const float* const> stored) const;

  Architecture architecture_;
  ObsReader reader_;
};

}  // namespace gridcade::learn
