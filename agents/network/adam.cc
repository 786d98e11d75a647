#include "agents/network/adam.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "agents/network/workers.h"

namespace gridcade::learn {
namespace {

constexpr int64_t kPieceFloats = 1 << 14;
// Fewer weights fit in one core's cache, where the last pass has left them.
constexpr int kPiecesForThread = 32;

}  // namespace

Kernels::AdamStep AdamSettings::StepAt(double number, double gradient_scale) const {
  return {.gradient_scale = static_cast<float>(gradient_scale),
          .mean_share = static_cast<float>(1 - mean_decay),
          .square_share = static_cast<float>(1 - square_decay),
          .square_scale = static_cast<float>(1 / (1 - std::pow(square_decay, number))),
          .epsilon = static_cast<float>(epsilon),
          .rate = static_cast<float>(rate / (1 - std::pow(mean_decay, number))),
          .weight_decay = static_cast<float>(weight_decay)};
}

double ClippingScale(double norm, double max_norm) {
  return std::min(max_norm / (norm + 1e-6), 1.0);
}

void StepAdam(std::span<const AdamTensor> tensors, double max_norm, int threads) {
  struct Piece {
    size_t tensor;
    int64_t first;
    int count;
    float squares = 0;
  };
  const Kernels& kernels = FastestKernels();
  std::vector<Piece> pieces;
  int64_t total = 0;
  for (size_t index = 0; index < tensors.size(); ++index) {
    const AdamTensor& tensor = tensors[index];
    const int64_t most = tensor.row_width > 0 ? tensor.row_width : kPieceFloats;
    for (int64_t first = 0; first < tensor.size; first += most) {
      const auto count = static_cast<int>(std::min(most, tensor.size - first));
      if (tensor.row_width > 0 && kernels.sum_of_squares(tensor.gradients + first, count) == 0) {
        continue;
      }
      pieces.push_back({index, first, count});
      total += count;
    }
  }
  Workers& workers = Workers::OfThisThread(
      static_cast<int>(std::clamp<int64_t>(total / kPieceFloats / kPiecesForThread, 1, threads)));
  const auto count = static_cast<int>(pieces.size());

  double scale = 1;
  if (std::isfinite(max_norm)) {
    workers.ForEach(count, [&](int index) {
      Piece& piece = pieces[index];
      piece.squares =
          kernels.sum_of_squares(tensors[piece.tensor].gradients + piece.first, piece.count);
    });
    double squares = 0;
    for (const Piece& piece : pieces) squares += piece.squares;
    scale = ClippingScale(std::sqrt(squares), max_norm);
  }
  std::vector<Kernels::AdamStep> steps;
  steps.reserve(tensors.size());
  for (const AdamTensor& tensor : tensors) {
    steps.push_back(tensor.settings.StepAt(++*tensor.steps, scale));
  }
  workers.ForEach(count, [&](int index) {
    const auto [own, first, size, squares] = pieces[index];
    const AdamTensor& tensor = tensors[own];
    kernels.adam(steps[own], tensor.gradients + first, size, tensor.means + first,
                 tensor.squares + first, tensor.weights + first);
  });
}

}  // namespace gridcade::learn
