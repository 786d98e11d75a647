#include "agents/network/architecture.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "agents/network/layers.h"
#include "agents/network/recurrent.h"
#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

// Small, so that the first policy is close to uniform.
constexpr float kHeadGain = 0.01F;

}  // namespace

void CheckWidth(std::string_view name, int64_t width, int most) {
  if (width >= kWidthMultiple && width <= most && width % kWidthMultiple == 0) return;
  throw std::invalid_argument(
      Concat(name, " is ", width, "; it must be a multiple of ", kWidthMultiple, ", up to ", most));
}

Pass& Pass::OfThisThread() {
  thread_local Pass pass;
  return pass;
}

Matrix Pass::NewGradient() {
  const Matrix gradient = gradient_.Shaped(size(), outputs_.columns);
  std::fill(gradient.values, gradient.row(size()), 0.0F);
  return gradient;
}

Architecture::Architecture(NetworkShape shape) : shape_(std::move(shape)) {
  const auto add = [&]<class Kind>(Kind layer) {
    layers_.push_back(std::make_unique<Kind>(std::move(layer)));
  };
  const auto activate = [&](const std::string& norm_name, int width) {
    add(Activation(shape_.is_normalised ? norm_name : "", width, parameters_));
  };
  const std::vector<int>& widths = shape_.widths;

  add(RowSum(shape_, parameters_));
  activate("norm", widths[0]);
  Dense hidden("hidden", widths[0], widths[1], std::sqrt(2.0F / widths[0]), parameters_);
  shape_.memory > 0 ? add(Recurrent(shape_, hidden, parameters_)) : add(hidden);
  activate("hidden_norm", widths[1]);
  const float deviation = kHeadGain / std::sqrt(static_cast<float>(widths.back()));
  add(Dense("head", widths.back(), shape_.num_outputs, deviation, parameters_));
}

void Architecture::Forward(const Kernels& kernels, const Addresses<const float>& weights,
                           const Inputs& inputs, Pass& pass) const {
  Grow(pass.traces_, layers_.size());
  pass.states_ = {};
  const Layer::Call call = {kernels, weights.data(), nullptr, inputs, pass.states_};
  Matrix values;
  for (size_t i = 0; i < layers_.size(); ++i) {
    values = layers_[i]->Forward(call, values, pass.traces_[i]);
  }
  pass.outputs_ = values;
}

Matrix Architecture::Backward(const Kernels& kernels, const Addresses<const float>& weights,
                              const Addresses<float>& gradients, Pass& pass) const {
  const Layer::Call call = {kernels, weights.data(), gradients.data(), {}, pass.states_};
  Matrix gradient = pass.gradient();
  for (size_t i = layers_.size(); i-- > 0;) {
    gradient = layers_[i]->Backward(call, gradient, pass.traces_[i]);
  }
  return gradient;
}

}  // namespace gridcade::learn
