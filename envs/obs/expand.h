// Turns packed observations into planes, with the widest vector code that this CPU runs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "envs/obs/expand_kernels.h"
#include "envs/obs/packed.h"

namespace gridcade {

// The kernels that this CPU runs, the widest first.
std::vector<const ExpandKernels*> UsableExpandKernels();

class Expander {
 public:
  // Expand may read this far past the packed observations.
  static constexpr int kSlackBytes = kMaxVectorBytes;

  // It takes the first of `kernels` that suits the shape, or else plain code.
  Expander(const PlanesShape& shape, bool channels_last, bool floats,
           std::span<const ExpandKernels* const> kernels = UsableExpandKernels());

  // Writes exactly `count` observations, whose cells are 0 or 1.
  void Expand(const uint8_t* packed, int count, uint8_t* out) const;

 private:
  bool PlanChannelsFirst(int vector_bytes);
  bool PlanChannelsLast(int vector_bytes);
  void ToBytes(const uint8_t* packed, int count, uint8_t* out) const;
  void ToFloats(const uint8_t* packed, int count, float* out) const;

  PlanesShape shape_;
  bool channels_last_;
  bool floats_;
  const ExpandKernels* kernels_ = nullptr;
  std::vector<CellPattern> patterns_;
  std::vector<CellRun> runs_;
};

// Out of line, since compilers expand a memset of known size into slower code than the library's.
void Clear(uint8_t* out, int bytes);

}  // namespace gridcade
