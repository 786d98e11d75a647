// The build compiles this once for each instruction set, with GRIDCADE_KERNELS naming the variant.
// A linker keeps one copy of each inline function, which must never be a copy that only some
// processors run. So the build gives Eigen a namespace for each variant and always optimises this
// file, which inlines the little that Eigen uses of the standard library. A test checks the
// symbols.
#include "agents/network/kernels.h"

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <cstring>

#include "agents/network/blocks.h"
#include "agents/network/place_kernels.h"

namespace gridcade::learn {
namespace {

// It fetches a fixed amount, since a loop of varying length would be mispredicted.
GRIDCADE_INLINE void PrefetchList(FeatureList list) {
  if (list.size > 0) Prefetch(list.features, 4 * kCacheLineBytes);
}

GRIDCADE_FLATTEN void SumRows(const float* table, int width, const FeatureList* lists,
                              int num_lists, const float* start, float* sums) {
  constexpr int kListsAhead = 3;
  ForEachBlock(width, [=]<int Vectors>(BlockSize<Vectors>, int column) {
    for (ptrdiff_t i = 0; i < num_lists; ++i) {
      if (i + kListsAhead < num_lists) PrefetchList(lists[i + kListsAhead]);
      const auto [features, size] = lists[i];
      auto sum = Block<Vectors>::OrZeros(start, column);
      for (int at = 0; at < size; ++at) sum.Add(table + column + ptrdiff_t{features[at]} * width);
      sum.StoreTo(sums + i * width + column);
    }
  });
}

GRIDCADE_FLATTEN void AddToRows(const float* values, int stride, const FeatureList* lists,
                                int num_lists, int width, float* table, uint8_t* listed) {
  constexpr int kListsAhead = 4;
  ForEachBlock(width, [=]<int Vectors>(BlockSize<Vectors>, int column) {
    for (ptrdiff_t i = 0; i < num_lists; ++i) {
      if (i + kListsAhead < num_lists) {
        PrefetchList(lists[i + kListsAhead]);
        Prefetch(values + (i + kListsAhead) * stride + column, Vectors * sizeof(Vector));
      }
      const auto [features, size] = lists[i];
      const Block<Vectors> added(values + i * stride + column);
      for (int at = 0; at < size; ++at) {
        const ptrdiff_t row = features[at];
        added.AddTo(table + column + row * width);
        listed[row] = 1;
      }
    }
  });
}

template <bool Exact>
GRIDCADE_FLATTEN void MaskedTimes(const Matrix& given, const float* b, int width, const float* bias,
                                  float* out) {
  const Matrix a = given;
  const int num_masks = MasksFor(a.columns);
  ForEachBlock(width, [=]<int Vectors>(BlockSize<Vectors>, int column) {
    const uint64_t* masks = a.masks;
    const uint64_t* const last = masks + a.rows * num_masks - 1;
    uint64_t next = *masks;  // It is loaded early, so that little waits after a mispredicted loop.
    for (ptrdiff_t row = 0; row < a.rows; ++row) {
      auto sum = Block<Vectors>::OrZeros(bias, column);
      for (ptrdiff_t first = 0; first < a.columns; first += kMaskBits) {
        const uint64_t mask = next;
        next = *(masks += masks < last);
        sum.template AddProducts<Exact>(a.row(row) + first, mask, b + first * width + column,
                                        width);
      }
      sum.StoreTo(out + row * width + column);
    }
  });
}

// Swaps ever smaller squares across the diagonal.
GRIDCADE_INLINE void TransposeBits(uint64_t (&masks)[kMaskBits]) {
  uint64_t low = UINT32_MAX;
  GRIDCADE_UNROLL
  for (int half = kMaskBits / 2; half > 0; half /= 2, low ^= low << half) {
    for (int first = 0; first < kMaskBits; first += 2 * half) {
      for (int row = first; row < first + half; ++row) {
        const uint64_t differing = (masks[row] >> half ^ masks[row + half]) & low;
        masks[row] ^= differing << half;
        masks[row + half] ^= differing;
      }
    }
  }
}

GRIDCADE_FLATTEN void TransposedMaskedTimes(const Matrix& given, const float* b, int width,
                                            float* out) {
  const Matrix a = given;
  const ptrdiff_t num_masks = MasksFor(a.columns);
  for (ptrdiff_t top = 0; top < a.rows; top += kMaskBits) {
    for (int left = 0; left < a.columns; left += kMaskBits) {
      uint64_t by_column[kMaskBits] = {};
      for (int row = 0; row < kMaskBits && top + row < a.rows; ++row) {
        by_column[row] = a.masks[(top + row) * num_masks + left / kMaskBits];
      }
      TransposeBits(by_column);
      ForEachBlock(width, [=, &by_column]<int Vectors>(BlockSize<Vectors>, int column) {
        const float* const rows = b + top * width + column;
        for (ptrdiff_t unit = left; unit < left + kMaskBits && unit < a.columns; ++unit) {
          const float* const scales = a.row(top) + unit;
          auto sum = Block<Vectors>::OrZeros(top > 0 ? out + unit * width : nullptr, column);
          ForEachBit(by_column[unit - left], [&](ptrdiff_t at) {
            sum.AddProduct(scales[at * a.stride()], rows + at * width);
          });
          sum.StoreTo(out + unit * width + column);
        }
      });
    }
  }
}

// Takes `AtOnce` rows at a time, which share each load of `b`. It leaves fewer to narrower calls.
template <bool Exact, int Vectors, int AtOnce>
GRIDCADE_INLINE void TimesFrom(ptrdiff_t top, StridedMatrix a, const float* b, int width,
                               const float* start, int start_step, float* out) {
  for (; top + AtOnce <= a.rows; top += AtOnce) {
    Block<Vectors> sums[AtOnce];
    GRIDCADE_UNROLL
    for (int i = 0; i < AtOnce; ++i) {
      if (start) sums[i] = Block<Vectors>(start + (top + i) * start_step);
    }
    for (ptrdiff_t at = 0; at < a.columns; ++at) {
      GRIDCADE_UNROLL
      for (int i = 0; i < AtOnce; ++i) {
        sums[i].template AddProduct<Exact>(a.values[(top + i) * a.row_step + at * a.column_step],
                                           b + at * width);
      }
    }
    GRIDCADE_UNROLL
    for (int i = 0; i < AtOnce; ++i) sums[i].StoreTo(out + (top + i) * width);
  }
  if constexpr (AtOnce > 1) {
    TimesFrom<Exact, Vectors, AtOnce / 2>(top, a, b, width, start, start_step, out);
  }
}

template <bool Exact>
GRIDCADE_FLATTEN void Times(const StridedMatrix& given, const float* b, int columns,
                            const float* start, int start_step, float* out) {
  const StridedMatrix a = given;
  const int width = WholeVectors(columns);
  const int used = (columns + kLanes - 1) / kLanes * kLanes;
  constexpr int kSums = kVectorsInRegisters * (kLanes == 16 ? 2 : 1);  // AVX-512 has more room.
  ForEachBlock<kSums / 4>(used, [=]<int Vectors>(BlockSize<Vectors>, int column) {
    constexpr int kAtOnce = Exact ? 1 : Vectors > 1 ? kSums / Vectors : kVectorsInRegisters;
    TimesFrom<Exact, Vectors, kAtOnce>(0, a, b + column, width, start ? start + column : nullptr,
                                       start_step, out + column);
  });
  for (int column = used; column < width; column += kLanes) {
    for (ptrdiff_t row = 0; row < a.rows; ++row) Store(Vector{}, out + row * width + column);
  }
}

GRIDCADE_FLATTEN void Transpose(const float* from, int rows, int columns, int from_step, float* to,
                                int to_step) {
  for (ptrdiff_t top = 0; top < rows; top += kLanes) {
    for (ptrdiff_t left = 0; left < columns; left += kLanes) {
      const float* const source = from + top * from_step + left;
      float* const target = to + left * to_step + top;
      if (top + kLanes <= rows && left + kLanes <= columns) {
        using Square = Eigen::Matrix<float, kLanes, kLanes>;
        using Step = Eigen::OuterStride<>;
        Square square = Eigen::Map<const Square, 0, Step>(source, Step(from_step));
        square.transposeInPlace();
        Eigen::Map<Square, 0, Step>(target, Step(to_step)) = square;
        continue;
      }
      for (ptrdiff_t row = 0; row < kLanes && top + row < rows; ++row) {
        for (ptrdiff_t column = 0; column < kLanes && left + column < columns; ++column) {
          target[column * to_step + row] = source[row * from_step + column];
        }
      }
    }
  }
}

GRIDCADE_FLATTEN void SumColumns(const Matrix& matrix, float* sums) {
  ForEachBlock(matrix.stride(), [&]<int Vectors>(BlockSize<Vectors>, int column) {
    Block<Vectors> total;
    for (int row = 0; row < matrix.rows; ++row) total.Add(matrix.row(row) + column);
    total.StoreTo(sums + column);
  });
}

// Takes `Columns` neighbouring columns of a matrix that has `stride`.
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

void Rectify(const Matrix& matrix, uint64_t* masks) {
  const int rows = matrix.rows;
  const int width = matrix.stride();
  float* values = matrix.values;
  // A NaN spreads to the padding, which has no weights to be multiplied by.
  const uint64_t last_columns =
      ~uint64_t{0} >> (MasksFor(matrix.columns) * kMaskBits - matrix.columns);
  const auto rectify = [&](int count) {
    uint64_t mask = 0;
    GRIDCADE_UNROLL
    for (int at = 0; at < count; at += kLanes, values += kLanes) {
      // This way round a NaN stays one, and so is noticed.
      const Vector value = IfLess(Load(values), Vector{}, Vector{}, Load(values));
      Store(value, values);
      mask |= NonZeroLanes(value) << at;
    }
    *masks++ = mask;
  };
  for (int row = 0; row < rows; ++row) {
    for (int whole = 0; whole < width / kMaskBits; ++whole) rectify(kMaskBits);
    if (width % kMaskBits != 0) rectify(width % kMaskBits);
    masks[-1] &= last_columns;
  }
}

void Unrectify(const Matrix& rectified, float* gradients) {
  const float* const end = rectified.row(rectified.rows);
  for (const float* values = rectified.values; values < end; values += kLanes) {
    Store(IfLess(Vector{}, Load(values), Load(gradients), Vector{}), gradients);
    gradients += kLanes;
  }
}

// The mean of `term(at)` over a row that has so many columns. It must be 0 in the padding.
template <bool Exact = false>
GRIDCADE_INLINE float MeanOf(int columns, const auto& term) {
  constexpr int kSums = Exact ? kWidthMultiple / kLanes : 1;
  Block<kSums> sums;
  for (int at = 0; at < WholeVectors(columns); at += kSums * kLanes) {
    for (int v = 0; v < kSums; ++v) sums.at[v] += term(at + v * kLanes);
  }
  if constexpr (!Exact) return SumOfLanes(sums.at[0]) * (1.0F / static_cast<float>(columns));
  float lanes[kSums * kLanes];
  sums.StoreTo(lanes);
  float sum = 0;
  for (const float lane : lanes) sum += lane;
  return sum / static_cast<float>(columns);
}

// Each loop over the rows is short, so that the processor works on several rows at once.
template <bool Exact>
GRIDCADE_FLATTEN void Normalise(const float* gain, const float* bias, float variance_floor,
                                const Matrix& matrix, float* standard, float* scales) {
  const int rows = matrix.rows;
  const int columns = matrix.columns;
  const int width = matrix.stride();
  float* values = matrix.values;
  for (ptrdiff_t row = 0; row < rows; ++row) {
    scales[row] = MeanOf<Exact>(columns, [&](int at) { return Load(values + row * width + at); });
    for (int at = columns; at < width; ++at) values[row * width + at] = scales[row];
  }
  for (ptrdiff_t row = 0; row < rows; ++row) {
    const float mean = scales[row];
    const float variance = MeanOf<Exact>(columns, [&](int at) {
      const Vector centred = Load(values + row * width + at) - mean;
      Store(centred, standard + row * width + at);
      return centred * centred;
    });
    scales[row] = 1 / std::sqrt(variance + variance_floor);
  }
  for (ptrdiff_t row = 0; row < rows; ++row, values += width, standard += width) {
    const float scale = scales[row];
    for (int at = 0; at < width; at += kLanes) {
      const Vector unit = scale * Load(standard + at);
      Store(unit, standard + at);
      Store(unit * Load(gain + at) + Load(bias + at), values + at);
    }
  }
}

GRIDCADE_FLATTEN void Unnormalise(const float* gain, const Matrix& matrix, const float* scales,
                                  float* gradients, float* gain_gradient) {
  const int columns = matrix.columns;
  const int width = matrix.stride();
  const float* standard = matrix.values;
  std::memset(gain_gradient, 0, width * sizeof(float));
  for (int row = 0, rows = matrix.rows; row < rows; ++row, standard += width, gradients += width) {
    const auto of_standard = [&](int at) { return Load(gradients + at) * Load(gain + at); };
    const float shift = MeanOf(columns, of_standard);
    const float stretch =
        MeanOf(columns, [&](int at) { return of_standard(at) * Load(standard + at); });
    const float scale = scales[row];
    for (int at = 0; at < width; at += kLanes) {
      const Vector unit = Load(standard + at);
      const Vector gradient = scale * (of_standard(at) - shift - stretch * unit);
      Store(Load(gain_gradient + at) + Load(gradients + at) * unit, gain_gradient + at);
      Store(gradient, gradients + at);
    }
    for (int at = columns; at < width; ++at) gradients[at] = 0;
  }
}

// Lambert's continued fraction to nine terms, which is within 1e-5 up to where it reaches 1. It
// has only operations that every processor rounds alike.
GRIDCADE_INLINE Vector Tanh(Vector x) {
  const Vector limit = Vector{} + 6.297F;
  x = IfLess(limit, x, limit, IfLess(x, Vector{} - limit, Vector{} - limit, x));
  const Vector square = x * x;
  const Vector above = (((square + 990.0F) * square + 135135.0F) * square + 4729725.0F) * square;
  const Vector below =
      (((45.0F * square + 13860.0F) * square + 945945.0F) * square + 16216200.0F) * square;
  return x * (above + 34459425.0F) / (below + 34459425.0F);
}

GRIDCADE_INLINE Vector Sigmoid(Vector x) { return 0.5F * Tanh(0.5F * x) + 0.5F; }

GRIDCADE_FLATTEN void Gate(const float* bias, const float* before, int rows, int width,
                           float* from_input, float* from_state, float* after) {
  for (ptrdiff_t row = 0; row < rows; ++row, from_input += 3 * width, from_state += 3 * width) {
    for (int at = 0; at < 2 * width; at += kLanes) {
      const Vector sum = Load(from_input + at) + Load(from_state + at) + Load(bias + at);
      Store(Sigmoid(sum), from_input + at);
    }
    for (int at = 0, third = 2 * width; at < width; at += kLanes, third += kLanes) {
      const Vector recalled = Load(from_state + third) + Load(bias + third);
      const Vector candidate = Tanh(Load(from_input + third) + Load(from_input + at) * recalled);
      const Vector change = Load(before + row * width + at) - candidate;
      Store(recalled, from_state + third);
      Store(candidate, from_input + third);
      Store(candidate + Load(from_input + width + at) * change, after + row * width + at);
    }
  }
}

GRIDCADE_FLATTEN void Ungate(const float* before, int rows, int width, float* from_input,
                             float* from_state, float* gradients) {
  const Vector one = Vector{} + 1.0F;
  for (ptrdiff_t row = 0; row < rows; ++row, from_input += 3 * width, from_state += 3 * width) {
    for (int at = 0, third = 2 * width; at < width; at += kLanes, third += kLanes) {
      const Vector reset = Load(from_input + at);
      const Vector update = Load(from_input + width + at);
      const Vector candidate = Load(from_input + third);
      const Vector kept = Load(gradients + row * width + at) * update;
      const Vector taken = Load(gradients + row * width + at) - kept;
      const Vector of_candidate = taken * (one - candidate * candidate);
      const Vector of_recalled = of_candidate * reset;
      const Vector of_reset = of_recalled * Load(from_state + third) * (one - reset);
      const Vector of_update = taken * update * (Load(before + row * width + at) - candidate);
      Store(of_reset, from_input + at);
      Store(of_reset, from_state + at);
      Store(of_update, from_input + width + at);
      Store(of_update, from_state + width + at);
      Store(of_candidate, from_input + third);
      Store(of_recalled, from_state + third);
      Store(kept, gradients + row * width + at);
    }
  }
}

GRIDCADE_FLATTEN float SumOfSquares(const float* values, int count) {
  constexpr int kSums = 4;
  Block<kSums> sums;
  int at = 0;
  for (; at + kSums * kLanes <= count; at += kSums * kLanes) {
    const Block<kSums> next(values + at);
    for (int v = 0; v < kSums; ++v) sums.at[v] = MultiplyAdd(next.at[v], next.at[v], sums.at[v]);
  }
  Vector rest = (sums.at[0] + sums.at[1]) + (sums.at[2] + sums.at[3]);
  for (; at + kLanes <= count; at += kLanes) rest += Load(values + at) * Load(values + at);
  float sum = SumOfLanes(rest);
  for (; at < count; ++at) sum += values[at] * values[at];
  return sum;
}

GRIDCADE_FLATTEN void SquaresOfRows(const float* table, int stride, int width, FeatureList list,
                                    float* squares) {
  for (int at = 0; at < list.size; ++at) {
    squares[at] = SumOfSquares(table + ptrdiff_t{list.features[at]} * stride, width);
  }
}

GRIDCADE_FLATTEN void AddScaledRows(const float* from, int width, FeatureList list,
                                    const float* scales, float* to, int stride) {
  constexpr int kRowsAhead = 12;
  ForEachBlock(width, [=]<int Vectors>(BlockSize<Vectors>, int column) {
    for (int at = 0; at < list.size; ++at) {
      if (at + kRowsAhead < list.size) {
        Prefetch(to + ptrdiff_t{list.features[at + kRowsAhead]} * stride + column,
                 Vectors * sizeof(Vector));
      }
      const ptrdiff_t row = list.features[at];
      Block<Vectors> sum(to + row * stride + column);
      sum.AddProduct(scales[at], from + row * width + column);
      sum.StoreTo(to + row * stride + column);
    }
  });
}

GRIDCADE_FLATTEN void ClearRows(FeatureList list, int width, float* table) {
  ForEachBlock(width, [=]<int Vectors>(BlockSize<Vectors>, int column) {
    for (int at = 0; at < list.size; ++at) {
      Block<Vectors>().StoreTo(table + ptrdiff_t{list.features[at]} * width + column);
    }
  });
}

void Add(const float* values, int count, float* sums) {
  for (int at = 0; at < count; at += kLanes) Store(Load(sums + at) + Load(values + at), sums + at);
}

GRIDCADE_FLATTEN void Adam(const Kernels::AdamStep& given, const float* gradients, int count,
                           float* means, float* squares, float* weights) {
  const Kernels::AdamStep step = given;
  const auto update = [=]<int Floats>(BlockSize<Floats>, int at) {
    using Row = Eigen::Array<float, Floats, 1>;
    const Row weight = Eigen::Map<Row>(weights + at);
    const Row gradient =
        step.gradient_scale * Eigen::Map<const Row>(gradients + at) + step.weight_decay * weight;
    Eigen::Map<Row> mean(means + at);
    Eigen::Map<Row> square(squares + at);
    mean += step.mean_share * (gradient - mean);
    square += step.square_share * (gradient.square() - square);
    Eigen::Map<Row>(weights + at) =
        weight - step.rate * mean / ((step.square_scale * square).sqrt() + step.epsilon);
  };
  int at = 0;
  for (; at + kLanes <= count; at += kLanes) update(BlockSize<kLanes>(), at);
  for (; at < count; ++at) update(BlockSize<1>(), at);
}

template <bool Exact>
constexpr Kernels TableWith(const Kernels* exact) {
  return {
      .exact = exact,
      .sum_rows = SumRows,
      .gate = Gate,
      .ungate = Ungate,
      .add_to_rows = AddToRows,
      .masked_times = MaskedTimes<Exact>,
      .transposed_masked_times = TransposedMaskedTimes,
      .times = Times<Exact>,
      .transpose = Transpose,
      .sum_columns = SumColumns,
      .sum_places = SumPlaces<Exact>,
      .unsum_places = UnsumPlaces,
      .softmax = Softmax,
      .rectify = Rectify,
      .unrectify = Unrectify,
      .normalise = Normalise<Exact>,
      .unnormalise = Unnormalise,
      .squares_of_rows = SquaresOfRows,
      .add_scaled_rows = AddScaledRows,
      .clear_rows = ClearRows,
      .add = Add,
      .sum_of_squares = SumOfSquares,
      .adam = Adam,
  };
}

constexpr Kernels kExact = TableWith<true>(&kExact);

}  // namespace

extern const Kernels GRIDCADE_KERNELS = TableWith<false>(&kExact);

}  // namespace gridcade::learn
