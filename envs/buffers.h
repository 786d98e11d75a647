// Memory for everything that an engine writes.
#pragma once

#include <memory>
#include <vector>

#include "envs/engine.h"

namespace gridcade {

class Buffers {
 public:
  enum class Obs { kLeftOut, kWritten };

  explicit Buffers(const Engine& engine, Obs obs = Obs::kWritten);

  const Outputs& outputs() const { return outputs_; }

 private:
  template <class T>
  T* Allocate(size_t count);
  InfoOutputs AllocateInfo(size_t count);

  std::vector<std::shared_ptr<void>> blocks_;
  Outputs outputs_;
};

}  // namespace gridcade
