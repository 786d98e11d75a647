// Vectors of floats in the instruction set that the including file is compiled for.
#pragma once

#include <cstdint>
#include <cstring>

#include "envs/base/platform.h"

#if defined(__AVX2__) && !defined(GRIDCADE_PLAIN_SIMD) && (defined(__GNUC__) || defined(__clang__))
#include <immintrin.h>
#define GRIDCADE_FLOAT_INTRINSICS
#endif

namespace gridcade {
// Each instruction set has functions of its own.
namespace {

using FloatVector = Simd<float, GRIDCADE_VECTOR_BYTES>;
inline constexpr int kFloatLanes = sizeof(FloatVector) / sizeof(float);

GRIDCADE_INLINE FloatVector Load(const float* from) {
  FloatVector vector;
  std::memcpy(&vector, from, sizeof(vector));
  return vector;
}

GRIDCADE_INLINE void Store(FloatVector vector, float* to) {
  std::memcpy(to, &vector, sizeof(vector));
}

// MultiplyAdd is a * b + c, rounded once where the processor can. NonZeroLanes has a bit for each
// lane that is not 0, which a NaN is not.

#if defined(GRIDCADE_FLOAT_INTRINSICS) && defined(__AVX512F__)

GRIDCADE_INLINE FloatVector MultiplyAdd(FloatVector a, FloatVector b, FloatVector c) {
  return _mm512_fmadd_ps(a, b, c);
}
GRIDCADE_INLINE FloatVector MultiplyAdd(float a, FloatVector b, FloatVector c) {
  return _mm512_fmadd_ps(_mm512_set1_ps(a), b, c);
}
GRIDCADE_INLINE uint64_t NonZeroLanes(FloatVector vector) {
  return _mm512_cmp_ps_mask(vector, _mm512_setzero_ps(), _CMP_NEQ_UQ);
}

#elif defined(GRIDCADE_FLOAT_INTRINSICS)

GRIDCADE_INLINE FloatVector MultiplyAdd(FloatVector a, FloatVector b, FloatVector c) {
  return _mm256_fmadd_ps(a, b, c);
}
GRIDCADE_INLINE FloatVector MultiplyAdd(float a, FloatVector b, FloatVector c) {
  return _mm256_fmadd_ps(_mm256_set1_ps(a), b, c);
}
GRIDCADE_INLINE uint64_t NonZeroLanes(FloatVector vector) {
  const FloatVector differs = _mm256_cmp_ps(vector, _mm256_setzero_ps(), _CMP_NEQ_UQ);
  return static_cast<unsigned>(_mm256_movemask_ps(differs));
}

#else

GRIDCADE_INLINE FloatVector MultiplyAdd(auto a, FloatVector b, FloatVector c) { return a * b + c; }
GRIDCADE_INLINE uint64_t NonZeroLanes(FloatVector vector) {
  uint64_t bits = 0;
  for (int lane = 0; lane < kFloatLanes; ++lane) bits |= uint64_t{vector[lane] != 0} << lane;
  return bits;
}

#endif

}  // namespace
}  // namespace gridcade
