#include "agents/learn/gradient.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gridcade::learn {
namespace {

constexpr int kDensePiece = 1024;  // Floats.
constexpr int kRowsAtOnce = 16;
constexpr int kPrefetchSamples = 4;

template <class Vector>
void Grow(Vector& vector, size_t size) {
  if (vector.size() < size) vector.resize(size);
}

}  // namespace

void Gradient::Compute(const Network& network, std::span<const FeatureList> samples,
                       const Loss& loss, Workers& workers) {
  const Kernels& kernels = *network.kernels;
  const int size = static_cast<int>(samples.size());
  const int passes = PiecesOf(size, kMaxPassSize);
  const int dense_size = network.shape.dense_size();
  const int pieces = PiecesOf(dense_size, kDensePiece);
  const size_t num_features = network.shape.num_features;
  width_ = network.shape.width;
  size_t listed = 0;
  for (const FeatureList& sample : samples) listed += sample.size();
  Grow(samples_, listed);
  Grow(dense_, static_cast<size_t>(passes) * dense_size);
  Grow(sums_, samples.size() * width_);
  Grow(rows_, num_features * width_);
  Grow(squares_, num_features + pieces);
  Grow(features_, num_features);
  Grow(starts_, num_features + 1);
  cursors_.resize(num_features);

  workers.ForEach(1 + passes, [&](int task) {
    if (task == 0) return ListSamplesByFeature(samples);
    const size_t index = task - 1;
    const int first = (task - 1) * kMaxPassSize;
    Pass& pass = Pass::OfThisThread();
    network.Forward(samples.subspan(first, std::min(kMaxPassSize, size - first)), pass);
    loss(first, pass);
    network.Backward(pass, &dense_[index * dense_size], &sums_[index * kMaxPassSize * width_]);
  });

  // A row's gradient is the sum over the samples that have its feature. Gathering it so needs no
  // table for each thread, and adds in the same order whoever does it.
  const auto sum_row = [&](int index) {
    float* sum = &rows_[static_cast<size_t>(index) * width_];
    kernels.sum_rows(sums_.data(), width_, &samples_[starts_[index]],
                     starts_[index + 1] - starts_[index], nullptr, sum);
    squares_[index] = kernels.sum_of_squares(sum, width_);
  };
  workers.ForEach(num_rows_, sum_row, kRowsAtOnce);

  workers.ForEach(pieces, [&](int piece) {
    float* sum = &dense_[piece * kDensePiece];
    const int count = std::min(kDensePiece, dense_size - piece * kDensePiece);
    for (int other = 1; other < passes; ++other) {
      kernels.add_scaled(sum + static_cast<size_t>(other) * dense_size, 1, count, sum);
    }
    squares_[num_rows_ + piece] = kernels.sum_of_squares(sum, count);
  });
  norm_ = std::sqrt(std::accumulate(squares_.begin(), squares_.begin() + num_rows_ + pieces, 0.0));
}

// A counting sort.
void Gradient::ListSamplesByFeature(std::span<const FeatureList> samples) {
  const int size = static_cast<int>(samples.size());
  int32_t* cursors = cursors_.data();
  std::ranges::fill(cursors_, 0);
  for (int i = 0; i < size; ++i) {
    const FeatureList ahead = samples[std::min(i + kPrefetchSamples, size - 1)];
    Prefetch(ahead.data(), ahead.size_bytes());
    for (const Feature feature : samples[i]) ++cursors[feature];
  }

  int rows = 0;
  int32_t start = 0;
  for (Feature feature = 0; feature < static_cast<Feature>(cursors_.size()); ++feature) {
    const int32_t count = std::exchange(cursors[feature], start);
    features_[rows] = feature;
    starts_[rows] = start;
    rows += count > 0;
    start += count;
  }
  starts_[rows] = start;
  num_rows_ = rows;

  int32_t* listed = samples_.data();
  for (int i = 0; i < size; ++i) {
    for (const Feature feature : samples[i]) listed[cursors[feature]++] = i;
  }
}

}  // namespace gridcade::learn
