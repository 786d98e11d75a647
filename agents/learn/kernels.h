// The arithmetic that learning spends its time in. kernels.cc is compiled once for each instruction
// set, and the variants agree to within rounding. Matrices are row-major and contiguous.
#pragma once

#include <cstdint>
#include <vector>

namespace gridcade::learn {

// Every layer's width is a multiple of this, so that it is whole vectors on any processor.
inline constexpr int kWidthMultiple = 16;

constexpr int WholeVectors(int count) {
  return (count + kWidthMultiple - 1) / kWidthMultiple * kWidthMultiple;
}

struct Kernels {
  // These two give the same bits in every variant.

  // sum = start + the listed rows of a table, added in order. `start` may be null.
  void (*sum_rows)(const float* table, int width, const int32_t* rows, int count,
                   const float* start, float* sum);
  // The same, with row r times scales[r].
  void (*sum_scaled_rows)(const float* table, int width, const int32_t* rows, int count,
                          const float* scales, const float* start, float* sum);

  // `out` has `rows` x `columns`, and each of its numbers is a sum of `depth` products.
  using Product = void (*)(const float* a, const float* b, int rows, int columns, int depth,
                           float* out);
  Product a_times_b;
  Product a_times_transposed_b;
  Product transposed_a_times_b;

  // Of each column. `log_probs` may be `logits`.
  void (*softmax)(const float* logits, int rows, int columns, float* log_probs, float* probs);

  // In the rest, `count` and `width` are multiples of kWidthMultiple.

  // Adds `bias`, unless it is null, to each row and replaces what is negative with 0.
  void (*rectify)(const float* bias, int rows, int width, float* values);
  // Zeroes the gradients of the values that `rectify` made 0, and sums the rows of the result.
  void (*unrectify)(const float* values, int rows, int width, float* gradients, float* sum);

  float (*sum_of_squares)(const float* values, int count);
  void (*add_scaled)(const float* values, float scale, int count, float* sums);

  struct AdamStep {
    float gradient_scale;
    float mean_decay;
    float square_decay;
    float square_scale;  // Undoes the bias of `squares` towards their start at 0.
    float epsilon;
    float rate;
  };
  void (*adam)(const AdamStep& step, const float* gradients, int count, float* means,
               float* squares, float* weights);
};

// The variants that this processor runs, from the portable one to the fastest.
std::vector<const Kernels*> UsableKernels();

const Kernels& FastestKernels();

}  // namespace gridcade::learn
