// Checks a caller's observations, and turns them into a network's samples.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "agents/network/cell_bits.h"
#include "agents/network/kernels.h"
#include "agents/network/shape.h"

namespace gridcade::learn {

struct ObsBatch {
  // Planes are bytes or floats, and sparse observations are features.
  std::variant<const uint8_t*, const float*, const int32_t*> values;
  int64_t size;
  int length;  // The numbers in one observation.
};

// The samples are copies, which no other thread can change once they have been checked.
struct Samples {
  std::vector<FeatureList> lists;
  std::vector<int32_t> words;
};

class ObsReader {
 public:
  // Only a convolution heeds `layout`.
  ObsReader(const NetworkShape& shape, PlanesLayout layout);

  // Reads `count` observations from `first` on. Throws std::invalid_argument for a wrong one.
  void Read(const ObsBatch& obs, int64_t first, int count, Samples& samples) const;

 private:
  int num_features_;
  std::optional<CellBits> cell_bits_;
};

}  // namespace gridcade::learn
