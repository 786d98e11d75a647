// The arithmetic that learning spends its time in. kernels.cc is compiled once for each instruction
// set, and the variants agree to within rounding. Matrices are row-major, and every `width` and
// `count` of floats is a multiple of kWidthMultiple.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gridcade::learn {

// So many floats are whole vectors on any processor.
inline constexpr int kWidthMultiple = 16;

constexpr int WholeVectors(int count) {
  return (count + kWidthMultiple - 1) / kWidthMultiple * kWidthMultiple;
}

// A mask has a bit for each of so many numbers.
inline constexpr int kMaskBits = 64;

constexpr int MasksFor(int count) { return (count + kMaskBits - 1) / kMaskBits; }

// A sample's features, each the number of a row in a table. A convolution's sample has the words
// that CellBits gives in their place.
struct FeatureList {
  const int32_t* features = nullptr;
  int size = 0;
};

// The entry in row r and column c is values[r * row_step + c * column_step].
struct StridedMatrix {
  const float* values;
  int rows;
  int columns;
  int row_step;
  int column_step;
};

// Its rows are padded with zeros to whole vectors.
struct Matrix {
  constexpr int stride() const { return WholeVectors(columns); }
  constexpr float* row(ptrdiff_t index) const { return values + index * stride(); }
  constexpr Matrix Rows(int first, int count) const { return {row(first), count, columns}; }
  constexpr StridedMatrix strided() const { return {values, rows, columns, stride(), 1}; }
  constexpr StridedMatrix transposed() const { return {values, columns, rows, 1, stride()}; }

  float* values = nullptr;
  int rows = 0;
  int columns = 0;
  // After a ReLU, each row has MasksFor(columns), in which a clear bit stands for a 0.
  const uint64_t* masks = nullptr;
};

// The most samples in a pass through a convolution.
inline constexpr int kMaxPlaceSamples = 512;

// Which patch each sample has at each place of a convolution. Each different patch at a place is
// one of its *pairs*. The first is the commonest, and every sample that is not listed has that.
struct Places {
  struct Start {
    int32_t pairs = 0;
    int32_t repeats = 0;
  };
  struct Use {
    int32_t row;
    int32_t sample;
  };

  const Start* starts;  // Where each place's entries start in the two lists, and the lists' ends.
  int count;
  const Use* pairs;    // The row is the patch, and the sample is the first that has it there.
  const Use* repeats;  // These are the other samples. The row is their entry in `pairs`.
};

struct Kernels {
  // The slower twin of this table, whose forward pass gives the same bits on every processor. It
  // fuses no multiplication with an addition, and adds in one fixed order.
  const Kernels* exact;

  // For each list, a row of `sums` is `start` plus the listed rows of the table, added in order.
  void (*sum_rows)(const float* table, int width, const FeatureList* lists, int num_lists,
                   const float* start, float* sums);
  // A step of a GRU, for each row. `from_input` and `from_state` have the sums of the reset gate,
  // the update gate and the candidate side by side, and `bias` is added to the second. Both are
  // left with what `ungate` needs. `after` may be `before`.
  void (*gate)(const float* bias, const float* before, int rows, int width, float* from_input,
               float* from_state, float* after);

  // Replaces the sums that `gate` took with their gradients. `gradients` are those of `after`, and
  // become the part of those of `before` that doesn't pass through `from_state`.
  void (*ungate)(const float* before, int rows, int width, float* from_input, float* from_state,
                 float* gradients);

  // The reverse of sum_rows: adds row i of `values`, whose rows are `stride` apart, to each row of
  // the table that list i has, and sets those rows' entries of `listed`.
  void (*add_to_rows)(const float* values, int stride, const FeatureList* lists, int num_lists,
                      int width, float* table, uint8_t* listed);

  // out = a * b, plus `bias` in each row unless it is null. `b` and `out` have `width` columns.
  // These two skip what the masks of `a` say is 0.
  void (*masked_times)(const Matrix& a, const float* b, int width, const float* bias, float* out);
  // out = transposed a * b
  void (*transposed_masked_times)(const Matrix& a, const float* b, int width, float* out);
  // out = start + a * b, where `b` and `out` are padded matrices of so many `columns`. The rows of
  // `start` are `start_step` apart. It may be null, or `out` itself.
  void (*times)(const StridedMatrix& a, const float* b, int columns, const float* start,
                int start_step, float* out);
  // The rows of `from` are `from_step` apart, and those of `to` are `to_step` apart.
  void (*transpose)(const float* from, int rows, int columns, int from_step, float* to,
                    int to_step);
  void (*sum_columns)(const Matrix& matrix, float* sums);

  // A sample's row of `out` is `bias` plus, for each place, its patch's row of `patches` times
  // that place's block of `weights`. `room` is as large as `out`, and one row more.
  void (*sum_places)(const Places& places, const Matrix& patches, const float* weights,
                     const float* bias, float* room, const Matrix& out);
  // Takes the gradient of `out` and the `total` of its rows. Writes the gradient of the weights,
  // and adds to that of the patches where they are not 0.
  void (*unsum_places)(const Places& places, const Matrix& patches, const float* weights,
                       const Matrix& gradient, const float* total, float* room,
                       float* weight_gradient, float* patch_gradient);

  // Takes the softmax of each column of a matrix that has no padding.
  void (*softmax)(const float* logits, int rows, int columns, float* log_probs, float* probs);

  // Replaces what is negative with 0, and writes the masks of the result.
  void (*rectify)(const Matrix& matrix, uint64_t* masks);
  // Zeroes the gradients of the values that `rectify` made 0.
  void (*unrectify)(const Matrix& rectified, float* gradients);

  // Layer normalisation. `standard` gets each row with a mean of 0 and a variance of 1, `scales`
  // what the row was multiplied by for that, and `matrix` becomes standard * gain + bias.
  void (*normalise)(const float* gain, const float* bias, float variance_floor,
                    const Matrix& matrix, float* standard, float* scales);
  // Turns the gradients of its output into those of its input.
  void (*unnormalise)(const float* gain, const Matrix& standard, const float* scales,
                      float* gradients, float* gain_gradient);

  // For each listed row of a table, whose rows are `stride` apart, in the list's order.
  void (*squares_of_rows)(const float* table, int stride, int width, FeatureList list,
                          float* squares);
  // Adds scales[i] times the i-th listed row of `from` to that row of `to`, whose rows are `stride`
  // apart.
  void (*add_scaled_rows)(const float* from, int width, FeatureList list, const float* scales,
                          float* to, int stride);
  void (*clear_rows)(FeatureList list, int width, float* table);

  void (*add)(const float* values, int count, float* sums);

  // These last two take any count.
  float (*sum_of_squares)(const float* values, int count);

  struct AdamStep {
    float gradient_scale;
    float mean_share;  // What the new gradient counts for in each running mean.
    float square_share;
    float square_scale;  // Undoes the bias of `squares` towards their start at 0.
    float epsilon;
    float rate;
    float weight_decay;
  };
  void (*adam)(const AdamStep& step, const float* gradients, int count, float* means,
               float* squares, float* weights);
};

// The variants that this processor runs, from the portable one to the fastest.
std::vector<const Kernels*> UsableKernels();

const Kernels& FastestKernels();

}  // namespace gridcade::learn
