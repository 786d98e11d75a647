#include "agents/learn/network.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "envs/base/rng.h"
#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

// Small, since a rare feature keeps what it started with as noise.
constexpr float kRowDeviation = 0.01F;
constexpr float kHeadGain = 0.01F;

// Uniform, with a mean of 0.
void Randomise(std::span<float> weights, float deviation, Rng& rng) {
  const float limit = std::sqrt(3.0F) * deviation;
  for (float& weight : weights)
    weight = limit * (static_cast<float>(rng.Next() >> 40) * 0x1p-23F - 1);
}

const Dimensions& MatrixShape(const Arrays& weights, const std::string& name, int64_t least_rows,
                              int64_t most_rows) {
  const Dimensions& shape = FindArray(weights, name).shape;
  if (shape.size() != 2 || shape[0] < least_rows || shape[0] > most_rows) {
    throw std::invalid_argument(
        Concat(name, " must be a matrix with ", least_rows, " to ", most_rows, " rows"));
  }
  return shape;
}

NetworkShape ShapeOf(const Arrays& weights) {
  const Dimensions& rows = MatrixShape(weights, "rows.weight", 1, INT_MAX);
  const Dimensions& head = MatrixShape(weights, "head.weight", 2, kMaxLogits + 1);
  CheckWidth("the width of rows.weight", rows[1]);
  CheckWidth("the width of head.weight", head[1]);
  return {static_cast<int>(rows[0]), static_cast<int>(rows[1]), static_cast<int>(head[1]),
          static_cast<int>(head[0] - 1)};
}

void Grow(Floats& floats, size_t size) {
  if (floats.size() < size) floats.resize(size);
}

}  // namespace

void CheckWidth(std::string_view name, int64_t width) {
  if (width >= kWidthMultiple && width <= kMaxWidth && width % kWidthMultiple == 0) return;
  throw std::invalid_argument(Concat(name, " is ", width, "; it must be a multiple of ",
                                     kWidthMultiple, ", up to ", kMaxWidth));
}

Pass& Pass::OfThisThread() {
  thread_local Pass pass;
  return pass;
}

bool Pass::finite() const {
  return std::all_of(outputs_.begin(), outputs_.begin() + (num_actions_ + 1) * size_,
                     [](float output) { return std::isfinite(output); });
}

Network::Network(const NetworkShape& sizes, uint64_t seed)
    : shape(sizes),
      rows(static_cast<size_t>(shape.num_features) * shape.width),
      dense(shape.dense_size()) {
  Rng rng(seed);
  Randomise(std::span(rows).subspan(shape.width), kRowDeviation, rng);
  Randomise({&dense[shape.hidden_weight_at()], &dense[shape.hidden_bias_at()]},
            std::sqrt(2.0F / shape.width), rng);
  Randomise({&dense[shape.head_weight_at()], &dense[shape.head_bias_at()]},
            kHeadGain / std::sqrt(static_cast<float>(shape.hidden_width)), rng);
}

Network::Network(const Arrays& weights) : shape(ShapeOf(weights)), dense(shape.dense_size()) {
  CheckWeights("", weights);
  rows.resize(static_cast<size_t>(shape.num_features) * shape.width);
  Visit(*this, "", LoadFrom{weights});
}

Arrays Network::Weights() const {
  Arrays weights;
  Visit(*this, "", SaveTo{weights});
  return weights;
}

void Network::CheckWeights(const std::string& prefix, const Arrays& arrays) const {
  Visit(*this, prefix, CheckIn{arrays});
  const auto& given = std::get<std::vector<float>>(arrays.at(prefix + "rows.weight").values);
  if (std::count(given.begin(), given.begin() + shape.width, 0.0F) != shape.width) {
    throw std::invalid_argument(
        Concat("row 0 of ", prefix, "rows.weight is for the padding; it must be zero"));
  }
}

void Network::Forward(std::span<const FeatureList> samples, Pass& pass) const {
  const int size = pass.size_ = static_cast<int>(samples.size());
  pass.num_actions_ = shape.num_actions;
  Grow(pass.first_, size * shape.width);
  Grow(pass.second_, size * shape.hidden_width);
  Grow(pass.second_gradients_, size * shape.hidden_width);
  for (Floats* outputs :
       {&pass.outputs_, &pass.output_gradients_, &pass.log_probs_, &pass.probs_}) {
    Grow(*outputs, size * shape.num_outputs());
  }

  for (int i = 0; i < size; ++i) {
    if (i + 1 < size) Prefetch(samples[i + 1].data(), samples[i + 1].size_bytes());
    kernels->sum_rows(rows.data(), shape.width, samples[i].data(),
                      static_cast<int>(samples[i].size()), dense.data(),
                      &pass.first_[i * shape.width]);
  }
  kernels->rectify(nullptr, size, shape.width, pass.first_.data());

  kernels->a_times_transposed_b(pass.first_.data(), &dense[shape.hidden_weight_at()], size,
                                shape.hidden_width, shape.width, pass.second_.data());
  kernels->rectify(&dense[shape.hidden_bias_at()], size, shape.hidden_width, pass.second_.data());

  kernels->a_times_transposed_b(&dense[shape.head_weight_at()], pass.second_.data(),
                                shape.num_outputs(), size, shape.hidden_width,
                                pass.outputs_.data());
  for (int output = 0; output < shape.num_outputs(); ++output) {
    const float bias = dense[shape.head_bias_at() + output];
    for (float& value : std::span(pass.outputs_).subspan(output * size, size)) value += bias;
  }
  kernels->softmax(pass.outputs_.data(), shape.num_actions, size, pass.log_probs_.data(),
                   pass.probs_.data());
}

void Network::Backward(Pass& pass, float* dense_gradient, float* sum_gradients) const {
  const int size = pass.size_;
  const float* outputs = pass.output_gradients_.data();
  float* second = pass.second_gradients_.data();

  for (int output = 0; output < shape.num_outputs(); ++output) {
    dense_gradient[shape.head_bias_at() + output] =
        std::reduce(outputs + output * size, outputs + (output + 1) * size);
  }
  kernels->a_times_b(outputs, pass.second_.data(), shape.num_outputs(), shape.hidden_width, size,
                     dense_gradient + shape.head_weight_at());

  kernels->transposed_a_times_b(outputs, &dense[shape.head_weight_at()], size, shape.hidden_width,
                                shape.num_outputs(), second);
  kernels->unrectify(pass.second_.data(), size, shape.hidden_width, second,
                     dense_gradient + shape.hidden_bias_at());
  kernels->transposed_a_times_b(second, pass.first_.data(), shape.hidden_width, shape.width, size,
                                dense_gradient + shape.hidden_weight_at());

  kernels->a_times_b(second, &dense[shape.hidden_weight_at()], size, shape.width,
                     shape.hidden_width, sum_gradients);
  kernels->unrectify(pass.first_.data(), size, shape.width, sum_gradients, dense_gradient);
}

}  // namespace gridcade::learn
