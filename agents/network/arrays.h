// Named arrays, the form in which weights and a learner's state are stored and exchanged.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "envs/base/memory.h"

namespace gridcade::learn {

template <class T>
struct BlockAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  BlockAllocator() = default;
  template <class Other>
  explicit BlockAllocator(const BlockAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateBlock(count * sizeof(T)).release()); }
  void deallocate(T* block, size_t /*count*/) { FreeBlock()(block); }

  friend bool operator==(const BlockAllocator&, const BlockAllocator&) = default;
};

// Starts on a cache line, so that no result depends on where memory happened to be.
template <class T>
using Aligned = std::vector<T, BlockAllocator<T>>;
using Floats = Aligned<float>;

void Grow(auto& vector, size_t size) {
  if (vector.size() < size) vector.resize(size);
}

using Dimensions = std::vector<int64_t>;

struct Array {
  Dimensions shape;
  // In row-major order.
  std::variant<std::vector<float>, std::vector<double>, std::vector<int64_t>, std::vector<uint8_t>>
      values;

  friend bool operator==(const Array&, const Array&) = default;
};

using Arrays = std::map<std::string, Array>;

// The numbers that an array may hold. None may be infinite or NaN.
enum class Sign { kAny, kNotNegative };

// These throw std::invalid_argument, which names the array and what it should be.
const Array& FindArray(const Arrays& arrays, const std::string& name);
void CheckArray(const Arrays& arrays, const std::string& name, const Array& model, Sign sign);

// What has arrays lists them once, calling `visit(name, shape, first value[, sign])` for each.
// These three are the visitors.

inline size_t CountOf(const Dimensions& shape) {
  size_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

struct SaveTo {
  template <class T>
  void operator()(const std::string& name, const Dimensions& shape, const T* values,
                  Sign /*sign*/ = Sign::kAny) const {
    arrays[name] = {shape, std::vector<T>(values, values + CountOf(shape))};
  }
  Arrays& arrays;
};

struct CheckIn {
  template <class T>
  void operator()(const std::string& name, const Dimensions& shape, const T* /*values*/,
                  Sign sign = Sign::kAny) const {
    CheckArray(arrays, name, {shape, std::vector<T>()}, sign);
  }
  const Arrays& arrays;
};

// For arrays that have passed CheckIn.
struct LoadFrom {
  template <class T>
  void operator()(const std::string& name, const Dimensions& /*shape*/, T* values,
                  Sign /*sign*/ = Sign::kAny) const {
    std::ranges::copy(std::get<std::vector<T>>(arrays.at(name).values), values);
  }
  const Arrays& arrays;
};

}  // namespace gridcade::learn
