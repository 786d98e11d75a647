// Walks the members that a state lists in Fields. Snapshots and range checks are built on this.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "envs/core/game.h"

namespace gridcade {

// Flattens structs and arrays, and passes each number to `leaf(name, number, min, max)`, which
// returns its new value. A uint64_t travels as the int64_t with the same bits.
template <class Leaf>
class MemberWalker {
 public:
  explicit MemberWalker(Leaf leaf) : leaf_(leaf) {}

  template <class T, size_t N>
  void operator()(const char* name, std::array<T, N>& items, auto... range) {
    for (T& item : items) (*this)(name, item, range...);
  }

  template <class T>
    requires std::is_class_v<T> && requires(T& item, MemberWalker& walker) { item.Fields(walker); }
  void operator()(const char* /*name*/, T& item) {
    item.Fields(*this);
  }

  template <class T>
    requires std::is_integral_v<T>
  void operator()(const char* name, T& number) {
    using Limits = std::numeric_limits<std::conditional_t<sizeof(T) == 8, int64_t, T>>;
    (*this)(name, number, Limits::min(), Limits::max());
  }

  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void operator()(const char* name, T& number, auto min, auto max) {
    number = static_cast<T>(leaf_(name, static_cast<int64_t>(number), static_cast<int64_t>(min),
                                  static_cast<int64_t>(max)));
  }

 private:
  Leaf leaf_;
};

// Returns `number`, or throws std::invalid_argument if it is outside [min, max].
inline int64_t InRange(const char* name, int64_t number, int64_t min, int64_t max) {
  if (number < min || number > max) {
    throw std::invalid_argument(std::string(name) + " is " + std::to_string(number) + ", outside " +
                                std::to_string(min) + " to " + std::to_string(max));
  }
  return number;
}

// Throws std::invalid_argument if a member is out of its range or an invariant is broken.
template <AnyGame G>
void CheckState(typename G::State state) {
  MemberWalker walker(InRange);
  state.Fields(walker);
  G::Check(state);
}

}  // namespace gridcade
