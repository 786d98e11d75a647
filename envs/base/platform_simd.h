// Simd<T, Bytes>: a short vector of T, whose operators work on every element at once.
#pragma once

#include <cstddef>

namespace gridcade {

#if (defined(__GNUC__) || defined(__clang__)) && !defined(GRIDCADE_PLAIN_SIMD)

template <class T, size_t Bytes>
using Simd [[gnu::vector_size(Bytes)]] = T;

// Element by element. It is static, since each instruction set needs a copy of its own.
template <class Vector>
static Vector IfLess(Vector left, Vector right, Vector then, Vector otherwise) {
  return left < right ? then : otherwise;
}

#else

// Compilers without vector types get this. A number beside an operator stands for a vector.
template <class T, size_t Bytes>
struct alignas(16) Simd {
  T items[Bytes / sizeof(T)];

  constexpr T operator[](size_t i) const { return items[i]; }
  constexpr T& operator[](size_t i) { return items[i]; }

#define GRIDCADE_EACH(sign, result)                                   \
  friend constexpr Simd operator sign(Simd left, const Simd& right) { \
    for (size_t i = 0; i < Bytes / sizeof(T); ++i) {                  \
      left[i] = static_cast<T>(result(left[i] sign right[i]));        \
    }                                                                 \
    return left;                                                      \
  }                                                                   \
  friend constexpr Simd operator sign(const Simd& left, T right) {    \
    return left sign Filled(right);                                   \
  }                                                                   \
  friend constexpr Simd operator sign(T left, const Simd& right) { return Filled(left) sign right; }

  GRIDCADE_EACH(+, +)
  GRIDCADE_EACH(-, +)
  GRIDCADE_EACH(*, +)
  GRIDCADE_EACH(/, +)
  GRIDCADE_EACH(&, +)
  GRIDCADE_EACH(|, +)
  GRIDCADE_EACH(^, +)
  GRIDCADE_EACH(<<, +)
  GRIDCADE_EACH(>>, +)
  GRIDCADE_EACH(==, -static_cast<int>)  // Every bit of an equal element is set.
#undef GRIDCADE_EACH

  friend constexpr Simd IfLess(Simd left, const Simd& right, const Simd& then,
                               const Simd& otherwise) {
    for (size_t i = 0; i < Bytes / sizeof(T); ++i)
      left[i] = left[i] < right[i] ? then[i] : otherwise[i];
    return left;
  }

  constexpr Simd operator~() const { return *this ^ static_cast<T>(-1); }
  constexpr Simd& operator+=(const Simd& other) { return *this = *this + other; }
  constexpr Simd& operator|=(const Simd& other) { return *this = *this | other; }

 private:
  static constexpr Simd Filled(T item) {
    Simd all{};
    for (T& each : all.items) each = item;
    return all;
  }
};

#endif

}  // namespace gridcade
