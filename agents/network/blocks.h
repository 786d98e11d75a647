// The vectors that kernels keep in registers. Only kernels.cc and its parts include this.
#pragma once

#include <Eigen/Core>
#include <bit>

#include "agents/network/kernels.h"
#include "envs/base/platform_floats.h"

namespace gridcade::learn {
namespace {

using Vector = FloatVector;
constexpr int kLanes = kFloatLanes;
constexpr int kVectorsInRegisters = 8;

GRIDCADE_INLINE float SumOfLanes(Vector vector) {
  float lanes[kLanes];
  Store(vector, lanes);
  return Eigen::Map<Eigen::Array<float, kLanes, 1>>(lanes).sum();
}

GRIDCADE_INLINE void ForEachBit(uint64_t mask, const auto& work) {
  for (; mask != 0; mask &= mask - 1) work(ptrdiff_t{std::countr_zero(mask)});
}

// Some neighbouring columns of a row, which stay in registers.
template <int Vectors>
struct Block {
  GRIDCADE_INLINE Block() : at{} {}
  GRIDCADE_INLINE explicit Block(const float* from) {
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) at[v] = Load(from + v * kLanes);
  }
  // A null row gives zeros.
  GRIDCADE_INLINE static Block OrZeros(const float* row, int column) {
    return row ? Block(row + column) : Block();
  }

  GRIDCADE_INLINE void Add(const float* from) {
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) at[v] += Load(from + v * kLanes);
  }
  GRIDCADE_INLINE void Subtract(const Block& other) {
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) at[v] = at[v] - other.at[v];
  }
  GRIDCADE_INLINE void AddProduct(float scale, const Block& other) {
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) at[v] = MultiplyAdd(scale, other.at[v], at[v]);
  }
  // An exact product is rounded twice, as every processor can.
  template <bool Exact = false>
  GRIDCADE_INLINE void AddProduct(float scale, const float* from) {
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Vector factor = Load(from + v * kLanes);
      at[v] = Exact ? at[v] + scale * factor : MultiplyAdd(scale, factor, at[v]);
    }
  }
  // Adds scales[r] times row r, for each r whose bit is set. The rows are `width` apart.
  template <bool Exact>
  GRIDCADE_INLINE void AddProducts(const float* scales, uint64_t mask, const float* rows,
                                   ptrdiff_t width) {
    ForEachBit(mask, [&](ptrdiff_t row) { AddProduct<Exact>(scales[row], rows + row * width); });
  }
  GRIDCADE_INLINE float Dot(const Block& other) const {
    constexpr int kChains = Vectors > 2 ? 2 : 1;
    Vector sums[kChains];
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      Vector& sum = sums[v % kChains];
      sum = v < kChains ? at[v] * other.at[v] : MultiplyAdd(at[v], other.at[v], sum);
    }
    return SumOfLanes(kChains == 1 ? sums[0] : sums[0] + sums[kChains - 1]);
  }
  GRIDCADE_INLINE void AddTo(float* to) const {
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) Store(Load(to + v * kLanes) + at[v], to + v * kLanes);
  }
  GRIDCADE_INLINE void StoreTo(float* to) const {
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) Store(at[v], to + v * kLanes);
  }

  Vector at[Vectors];
};

template <int Vectors>
struct BlockSize {};

// Covers a width with the widest blocks that fit, calling `work(BlockSize<Vectors>, column)`.
template <int Vectors = kVectorsInRegisters>
GRIDCADE_INLINE void ForEachBlock(int width, const auto& work, int column = 0) {
  for (; column + Vectors * kLanes <= width; column += Vectors * kLanes) {
    work(BlockSize<Vectors>(), column);
  }
  if constexpr (Vectors > 1) ForEachBlock<Vectors / 2>(width, work, column);
}

}  // namespace
}  // namespace gridcade::learn
