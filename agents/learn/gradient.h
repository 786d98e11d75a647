// The gradient of a loss over a minibatch, found by any number of threads.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "agents/learn/network.h"
#include "agents/learn/workers.h"

namespace gridcade::learn {

class Gradient {
 public:
  // Sets a pass's gradients. Its samples are those of the minibatch from `first` on, which is a
  // multiple of kMaxPassSize. Several threads call it at once.
  using Loss = std::function<void(int first, Pass& pass)>;

  void Compute(const Network& network, std::span<const FeatureList> samples, const Loss& loss,
               Workers& workers);

  // Only the rows of features that the minibatch has are listed. The others' gradient is zero.
  int num_rows() const { return num_rows_; }
  Feature feature(int row) const { return features_[row]; }
  const float* row(int row) const { return &rows_[static_cast<size_t>(row) * width_]; }
  float row_sum_of_squares(int row) const { return squares_[row]; }

  // Laid out as Network::dense is.
  const float* dense() const { return dense_.data(); }

  double norm() const { return norm_; }

 private:
  void ListSamplesByFeature(std::span<const FeatureList> samples);

  int width_ = 0;
  int num_rows_ = 0;
  double norm_ = 0;
  Floats dense_;  // One block for each pass, and then their sum in the first.
  Floats sums_;   // A row for each sample.
  Floats rows_;
  std::vector<float> squares_;  // Of each row, and then of each piece of the dense block.
  std::vector<Feature> features_;
  // The samples that have feature(row) are samples_[starts_[row]] up to samples_[starts_[row + 1]].
  std::vector<int32_t> starts_;
  std::vector<int32_t> samples_;
  std::vector<int32_t> cursors_;  // By feature.
};

}  // namespace gridcade::learn
