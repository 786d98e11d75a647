#include "agents/network/architecture.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/network/convolution.h"
#include "agents/network/layers.h"
#include "agents/network/recurrent.h"
#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

// Small, so that the first policy is close to uniform.
constexpr float kHeadGain = 0.01F;

}  // namespace

Pass& Pass::OfThisThread() {
  thread_local Pass pass;
  return pass;
}

Matrix Pass::NewGradient() {
  const Matrix gradient = gradient_.Shaped(size(), outputs_->columns);
  std::fill(gradient.values, gradient.row(size()), 0.0F);
  return gradient;
}

Architecture::Architecture(NetworkShape shape) : shape_(std::move(shape)) {
  const auto add = [&]<class Kind>(Kind layer) {
    layers_.push_back(std::make_unique<Kind>(std::move(layer)));
  };
  CheckShape(shape_);
  const std::vector<int>& widths = shape_.widths;
  const int first = widths.empty() ? shape_.num_outputs : widths.front();
  shape_.convolution ? add(Convolution(shape_, first, parameters_))
                     : add(RowSum(shape_, first, parameters_));
  if (widths.empty()) return;
  add(Activation(shape_, "norm", first, parameters_));
  for (size_t i = 1; i < widths.size(); ++i) {
    const std::string name = i == 1 ? "hidden" : Concat("hidden", i);
    const Dense dense(name, widths[i - 1], widths[i], std::sqrt(2.0F / widths[i - 1]), parameters_);
    i == 1 && shape_.memory > 0 ? add(Recurrent(shape_, dense, parameters_)) : add(dense);
    add(Activation(shape_, name + "_norm", widths[i], parameters_));
  }
  if (shape_.num_outputs == 0) return;
  const float deviation = kHeadGain / std::sqrt(static_cast<float>(widths.back()));
  add(Dense("head", widths.back(), shape_.num_outputs, deviation, parameters_));
}

Addresses<float> Architecture::InDenseBlock(float* block) const {
  Addresses<float> addresses;
  const size_t table = table_size();
  std::ranges::transform(parameters_, addresses.begin(), [&](const Parameter& parameter) {
    return parameter.at < table ? nullptr : block + (parameter.at - table);
  });
  return addresses;
}

void Architecture::Forward(const Kernels& kernels, const Addresses<const float>& weights,
                           const Inputs& inputs, Pass& pass) const {
  Grow(pass.traces_, layers_.size());
  pass.states_ = {};
  const Layer::Call call = {kernels, weights.data(), nullptr, inputs, pass.states_};
  static constexpr Matrix kNothing;
  const Matrix* values = &kNothing;
  for (size_t i = 0; i < layers_.size(); ++i) {
    values = &layers_[i]->Forward(call, *values, pass.traces_[i]);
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
