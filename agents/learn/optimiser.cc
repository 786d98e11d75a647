#include "agents/learn/optimiser.h"

#include <algorithm>
#include <cmath>

namespace gridcade::learn {
namespace {

constexpr double kMeanDecay = 0.9;
constexpr double kSquareDecay = 0.999;
constexpr float kEpsilon = 1e-5F;

constexpr int kWeightsInPiece = 1024;  // Floats.
constexpr int kRowsInPiece = 64;
constexpr int kPrefetchRows = 2;

}  // namespace

Optimiser::Optimiser(const NetworkShape& shape)
    : shape_(shape),
      means_(shape.dense_size()),
      squares_(shape.dense_size()),
      row_squares_(shape.num_features),
      row_totals_(shape.num_features) {}

void Optimiser::Step(const Gradient& gradient, double max_norm, double dense_rate, double row_rate,
                     Network& network, Workers& workers) {
  const Kernels& kernels = *network.kernels;
  const auto scale = static_cast<float>(std::min(1.0, max_norm / (gradient.norm() + 1e-6)));
  steps_ += steps_ < INT64_MAX;

  const Kernels::AdamStep step = {
      .gradient_scale = scale,
      .mean_decay = kMeanDecay,
      .square_decay = kSquareDecay,
      .square_scale = static_cast<float>(1 / (1 - std::pow(kSquareDecay, steps_))),
      .epsilon = kEpsilon,
      .rate = static_cast<float>(dense_rate / (1 - std::pow(kMeanDecay, steps_))),
  };
  workers.ForEach(PiecesOf(shape_.dense_size(), kWeightsInPiece), [&](int piece) {
    const int at = piece * kWeightsInPiece;
    kernels.adam(step, gradient.dense() + at, std::min(kWeightsInPiece, shape_.dense_size() - at),
                 &means_[at], &squares_[at], &network.dense[at]);
  });

  const int width = shape_.width;
  const auto weights_of = [&](int row) {
    return &network.rows[static_cast<size_t>(gradient.feature(row)) * width];
  };
  const auto step_row = [&](int row) {
    Prefetch(weights_of(std::min(row + kPrefetchRows, gradient.num_rows() - 1)),
             width * sizeof(float));
    const float mean_square = scale * scale * gradient.row_sum_of_squares(row) / width;
    float& square = row_squares_[gradient.feature(row)];
    float& total = row_totals_[gradient.feature(row)];
    square = static_cast<float>(kSquareDecay * square + (1 - kSquareDecay) * mean_square);
    total = static_cast<float>(kSquareDecay * total + (1 - kSquareDecay));
    const float rate = static_cast<float>(row_rate) / (std::sqrt(square / total) + kEpsilon);
    kernels.add_scaled(gradient.row(row), -rate * scale, width, weights_of(row));
  };
  workers.ForEach(gradient.num_rows(), step_row, kRowsInPiece);
}

}  // namespace gridcade::learn
