// The convolution's part of kernels.cc, which alone includes this.
#pragma once

#include <bit>
#include <cstring>

#include "agents/network/bits.h"
#include "agents/network/blocks.h"

namespace gridcade::learn {
namespace {

template <bool Exact>
GRIDCADE_FLATTEN void SumPlaces(const Places& given_places, const Matrix& given_patches,
                                const float* weights, const float* bias, float* room,
                                const Matrix& given_out) {
  const Places places = given_places;
  const Matrix patches = given_patches;
  const Matrix out = given_out;
  const ptrdiff_t width = out.stride();
  std::memset(out.values, 0, out.rows * width * sizeof(float));
  ForEachBlock(out.stride(), [=]<int Vectors>(BlockSize<Vectors>, int column) {
    // Row k of `rows` is what pair k gives more than pair 0, and row 0 is minus what that gives.
    float* const rows = room + column;
    float* const shared = rows + out.rows * width;
    Block<Vectors>(bias + column).StoreTo(shared);
    for (ptrdiff_t place = 0; place < places.count; ++place) {
      const float* const own = weights + place * patches.columns * width + column;
      const Places::Start start = places.starts[place];
      const Places::Start end = places.starts[place + 1];
      const Places::Use* const pairs = places.pairs + start.pairs;
      const ptrdiff_t count = end.pairs - start.pairs;
      // Each pair loads the next one's mask, so that little waits after a mispredicted loop.
      ptrdiff_t next = pairs[0].row;
      uint64_t next_mask = patches.masks[next];
      const auto add_product = [&](ptrdiff_t pair, Block<Vectors>& sum) {
        const float* const scales = patches.row(next);
        const uint64_t mask = next_mask;
        next = pairs[pair + 1 < count ? pair + 1 : pair].row;
        next_mask = patches.masks[next];
        sum.template AddProducts<Exact>(scales, mask, own, width);
      };
      Block<Vectors> common;
      add_product(0, common);
      common.AddTo(shared);
      Block<Vectors> lacking;
      lacking.Subtract(common);
      for (ptrdiff_t pair = 1; pair < count; ++pair) {
        Block<Vectors> sum = lacking;
        add_product(pair, sum);
        sum.StoreTo(rows + pair * width);
        sum.AddTo(out.values + pairs[pair].sample * width + column);
      }
      for (int at = start.repeats; at < end.repeats; ++at) {
        const auto [pair, sample] = places.repeats[at];
        Block<Vectors>(rows + (pair - start.pairs) * width)
            .AddTo(out.values + sample * width + column);
      }
    }
    const Block<Vectors> total(shared);
    for (ptrdiff_t row = 0; row < out.rows; ++row) total.AddTo(out.values + row * width + column);
  });
}

// What the backward pass has of the pairs at one place.
struct PairGradients {
  // Sums the gradients of each pair's samples. A pair that has only one needs no copy.
  GRIDCADE_INLINE void Gather(const Places& places, int place, const Matrix& gradient,
                              const float* total, int patch_stride, float* room) {
    const Places::Start start = places.starts[place];
    const Places::Start end = places.starts[place + 1];
    const ptrdiff_t width = gradient.stride();
    count = end.pairs - start.pairs;
    for (int pair = 0; pair < count; ++pair) {
      const auto [patch, sample] = places.pairs[start.pairs + pair];
      rows[pair] = gradient.values + sample * width;
      patches[pair] = ptrdiff_t{patch} * patch_stride;
    }
    for (int at = start.repeats; at < end.repeats; ++at) {
      const ptrdiff_t pair = places.repeats[at].row - start.pairs;
      const ptrdiff_t sample = places.repeats[at].sample;
      const float* const so_far = rows[pair];
      float* const sum = room + pair * width;
      rows[pair] = sum;
      ForEachBlock(gradient.stride(), [&]<int Vectors>(BlockSize<Vectors>, int column) {
        Block<Vectors> block(so_far + column);
        block.Add(gradient.values + sample * width + column);
        block.StoreTo(sum + column);
      });
    }
    rows[0] = room;
    ForEachBlock(gradient.stride(), [&]<int Vectors>(BlockSize<Vectors>, int column) {
      Block<Vectors> rest(total + column);
      for (int pair = 1; pair < count; ++pair) rest.Subtract(Block<Vectors>(rows[pair] + column));
      rest.StoreTo(room + column);
    });
  }

  // Turns the pairs' masks of filters into each filter's masks of pairs.
  GRIDCADE_INLINE void ListByFilter(const Places::Use* pairs, const Matrix& activated) {
    uint8_t eight_filters[kMaxPlaceSamples + 8];
    for (int first = 0; first < activated.columns; first += 8) {
      for (int pair = 0; pair < count; ++pair) {
        eight_filters[pair] = static_cast<uint8_t>(activated.masks[pairs[pair].row] >> first);
      }
      std::memset(eight_filters + count, 0, 8);
      for (int word = 0; word < MasksFor(count); ++word) {
        uint64_t masks[8] = {};
        for (int at = 0; at < kMaskBits && word * kMaskBits + at < count; at += 8) {
          uint64_t bytes = 0;
          std::memcpy(&bytes, eight_filters + word * kMaskBits + at, sizeof(bytes));
          GRIDCADE_UNROLL
          for (int i = 0; i < 8; ++i) masks[i] |= LowBitsOf(bytes >> i & kLowBitOfEachByte) << at;
        }
        std::memcpy(&is_on[word][first], masks, sizeof(masks));
      }
    }
  }

  int count;
  uint64_t is_on[MasksFor(kMaxPlaceSamples)][kMaskBits];
  const float* rows[kMaxPlaceSamples];
  ptrdiff_t patches[kMaxPlaceSamples];  // Where each pair's patch starts in their matrix.
};

// It takes one filter at a time, and only the pairs in which ReLU has left that filter on. The
// filter's weights and their gradient stay in registers.
GRIDCADE_FLATTEN void UnsumPlaces(const Places& given_places, const Matrix& given_patches,
                                  const float* weights, const Matrix& given_gradient,
                                  const float* total, float* room, float* weight_gradient,
                                  float* patch_gradient) {
  const Places places = given_places;
  const Matrix patches = given_patches;
  const Matrix gradient = given_gradient;
  const int width = gradient.stride();
  PairGradients pairs;
  for (int place = 0; place < places.count; ++place) {
    pairs.Gather(places, place, gradient, total, patches.stride(), room);
    pairs.ListByFilter(places.pairs + places.starts[place].pairs, patches);
    const int count = pairs.count;
    for (int filter = 0; filter < patches.columns; ++filter) {
      const float* const values = patches.values + filter;
      float* const slopes = patch_gradient + filter;
      ForEachBlock<kVectorsInRegisters / (kLanes == 16 ? 1 : 2)>(
          width, [&]<int Vectors>(BlockSize<Vectors>, int column) {
            const Block<Vectors> weight(weights + column);
            Block<Vectors> sum;
            for (int first = 0; first < count; first += kMaskBits) {
              ForEachBit(pairs.is_on[first / kMaskBits][filter], [&](ptrdiff_t bit) {
                const Block<Vectors> row(pairs.rows[first + bit] + column);
                const ptrdiff_t patch = pairs.patches[first + bit];
                sum.AddProduct(values[patch], row);
                slopes[patch] += row.Dot(weight);
              });
            }
            sum.StoreTo(weight_gradient + column);
          });
      weights += width;
      weight_gradient += width;
    }
  }
}

}  // namespace
}  // namespace gridcade::learn
