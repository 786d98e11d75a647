// The build compiles this once for each instruction set, with GRIDCADE_KERNELS naming the variant.
// A linker keeps one copy of each inline function, which must never be a copy that only some
// processors run. So the build gives Eigen a namespace for each variant and always optimises this
// file, which inlines the little that Eigen uses of the standard library. A test checks the
// symbols.
#include "agents/learn/kernels.h"

#include <Eigen/Core>
#include <cstring>

#include "envs/base/platform.h"

namespace gridcade::learn {
namespace {

using Vector = Simd<float, GRIDCADE_VECTOR_BYTES>;
constexpr int kLanes = sizeof(Vector) / sizeof(float);

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Input = Eigen::Map<const Matrix>;
using Output = Eigen::Map<Matrix>;

GRIDCADE_INLINE Vector Load(const float* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof(vector));
  return vector;
}

GRIDCADE_INLINE void Store(Vector vector, float* to) { std::memcpy(to, &vector, sizeof(vector)); }

// Sums `Vectors` vectors of columns at a time, which stay in registers, and then the narrower rest.
template <bool Scaled, int Vectors = (kLanes >= 8 ? 16 : 8)>
GRIDCADE_INLINE void SumColumns(int column, const float* table, int width, const int32_t* rows,
                                int count, const float* scales, const float* start, float* sum) {
  for (; column + Vectors * kLanes <= width; column += Vectors * kLanes) {
    Vector sums[Vectors];
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v)
      sums[v] = start ? Load(start + column + v * kLanes) : Vector{};
    for (int i = 0; i < count; ++i) {
      const float* row = table + static_cast<ptrdiff_t>(rows[i]) * width + column;
      const float scale = Scaled ? scales[rows[i]] : 1;
      GRIDCADE_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[v] += scale * Load(row + v * kLanes);
    }
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) Store(sums[v], sum + column + v * kLanes);
  }
  if constexpr (Vectors > 1) {
    SumColumns<Scaled, Vectors / 2>(column, table, width, rows, count, scales, start, sum);
  }
}

void SumRows(const float* table, int width, const int32_t* rows, int count, const float* start,
             float* sum) {
  SumColumns<false>(0, table, width, rows, count, nullptr, start, sum);
}

void SumScaledRows(const float* table, int width, const int32_t* rows, int count,
                   const float* scales, const float* start, float* sum) {
  SumColumns<true>(0, table, width, rows, count, scales, start, sum);
}

void ATimesB(const float* a, const float* b, int rows, int columns, int depth, float* out) {
  Output(out, rows, columns).noalias() = Input(a, rows, depth) * Input(b, depth, columns);
}

void ATimesTransposedB(const float* a, const float* b, int rows, int columns, int depth,
                       float* out) {
  Output(out, rows, columns).noalias() =
      Input(a, rows, depth) * Input(b, columns, depth).transpose();
}

void TransposedATimesB(const float* a, const float* b, int rows, int columns, int depth,
                       float* out) {
  Output(out, rows, columns).noalias() =
      Input(a, depth, rows).transpose() * Input(b, depth, columns);
}

// Of `Columns` neighbouring columns in a matrix that has `stride`.
template <int Columns>
void SoftmaxOfColumns(const float* logits, int rows, int stride, float* log_probs, float* probs) {
  using Row = Eigen::Array<float, Columns, 1>;
  const auto logit = [&](int row) { return Eigen::Map<const Row>(logits + row * stride); };
  const auto prob = [&](int row) { return Eigen::Map<Row>(probs + row * stride); };
  Row largest = logit(0);
  for (int row = 1; row < rows; ++row) largest = largest.max(logit(row));
  Row total = Row::Zero();
  for (int row = 0; row < rows; ++row) total += prob(row) = (logit(row) - largest).exp();
  const Row log_total = total.log();
  const Row scale = total.inverse();
  for (int row = 0; row < rows; ++row) {
    Eigen::Map<Row>(log_probs + row * stride) = logit(row) - largest - log_total;
    prob(row) *= scale;
  }
}

void Softmax(const float* logits, int rows, int columns, float* log_probs, float* probs) {
  int at = 0;
  for (; at + kLanes <= columns; at += kLanes) {
    SoftmaxOfColumns<kLanes>(logits + at, rows, columns, log_probs + at, probs + at);
  }
  for (; at < columns; ++at) {
    SoftmaxOfColumns<1>(logits + at, rows, columns, log_probs + at, probs + at);
  }
}

void Rectify(const float* bias, int rows, int width, float* values) {
  for (int row = 0; row < rows; ++row, values += width) {
    for (int at = 0; at < width; at += kLanes) {
      const Vector value = bias ? Load(values + at) + Load(bias + at) : Load(values + at);
      // This way round a NaN stays one, and so is noticed.
      Store(IfLess(value, Vector{}, Vector{}, value), values + at);
    }
  }
}

void Unrectify(const float* values, int rows, int width, float* gradients, float* sum) {
  std::memset(sum, 0, width * sizeof(float));
  for (int row = 0; row < rows; ++row, values += width, gradients += width) {
    for (int at = 0; at < width; at += kLanes) {
      const Vector gradient = IfLess(Vector{}, Load(values + at), Load(gradients + at), Vector{});
      Store(gradient, gradients + at);
      Store(Load(sum + at) + gradient, sum + at);
    }
  }
}

float SumOfSquares(const float* values, int count) {
  Vector sums{};
  for (int at = 0; at < count; at += kLanes) sums += Load(values + at) * Load(values + at);
  float sum = 0;
  for (int lane = 0; lane < kLanes; ++lane) sum += sums[lane];
  return sum;
}

void AddScaled(const float* values, float scale, int count, float* sums) {
  for (int at = 0; at < count; at += kLanes) {
    Store(Load(sums + at) + scale * Load(values + at), sums + at);
  }
}

void Adam(const Kernels::AdamStep& step, const float* gradients, int count, float* means,
          float* squares, float* weights) {
  using Row = Eigen::Array<float, kLanes, 1>;
  for (int at = 0; at < count; at += kLanes) {
    const Row gradient = step.gradient_scale * Eigen::Map<const Row>(gradients + at);
    Eigen::Map<Row> mean(means + at);
    Eigen::Map<Row> square(squares + at);
    mean = step.mean_decay * mean + (1 - step.mean_decay) * gradient;
    square = step.square_decay * square + (1 - step.square_decay) * gradient.square();
    Eigen::Map<Row>(weights + at) -=
        step.rate * mean / ((step.square_scale * square).sqrt() + step.epsilon);
  }
}

}  // namespace

extern const Kernels GRIDCADE_KERNELS = {
    .sum_rows = SumRows,
    .sum_scaled_rows = SumScaledRows,
    .a_times_b = ATimesB,
    .a_times_transposed_b = ATimesTransposedB,
    .transposed_a_times_b = TransposedATimesB,
    .softmax = Softmax,
    .rectify = Rectify,
    .unrectify = Unrectify,
    .sum_of_squares = SumOfSquares,
    .add_scaled = AddScaled,
    .adam = Adam,
};

}  // namespace gridcade::learn
