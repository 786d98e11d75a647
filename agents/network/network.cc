#include "agents/network/network.h"

#include <algorithm>
#include <climits>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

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
  Dimensions rows = FindArray(weights, "rows.weight").shape;
  if (rows.size() == 2) rows.insert(rows.begin(), 1);
  if (rows.size() != 3 || rows[0] < 1 || rows[0] > kMaxStack || rows[1] < 1 ||
      rows[1] > INT_MAX / kMaxStack) {
    throw std::invalid_argument(
        Concat("rows.weight must be a matrix with a row for each feature, or up to ", kMaxStack));
  }
  const Dimensions& head = MatrixShape(weights, "head.weight", 2, kMaxLogits + 1);
  CheckWidth("the width of rows.weight", rows[2]);
  CheckWidth("the width of head.weight", head[1]);
  int64_t memory = 0;
  if (weights.contains("recall.weight")) {
    MatrixShape(weights, "last_action.weight", 1, kMaxActions);
    memory = MatrixShape(weights, "recall.weight", 1, kMaxWidth)[1];
    CheckWidth("the width of recall.weight", memory, kMaxMemory);
  }
  return {.num_features = static_cast<int>(rows[1]),
          .widths = {static_cast<int>(rows[2]), static_cast<int>(head[1])},
          .num_outputs = static_cast<int>(head[0]),
          .is_normalised = weights.contains("norm.weight"),
          .memory = static_cast<int>(memory),
          .stack = static_cast<int>(rows[0])};
}

}  // namespace

Network::Network(const NetworkShape& shape, uint64_t seed)
    : architecture_(std::make_shared<Architecture>(shape)) {
  weights.resize(architecture_->parameters().num_weights());
  Rng rng(seed);
  auto parameter = architecture_->parameters().begin();
  Visit("", weights, [&](const std::string&, const Dimensions& sizes, float* values, Sign) {
    for (size_t i = 0, end = CountOf(sizes); i < end; ++i) values[i] = parameter->initial(i, rng);
    ++parameter;
  });
}

Network::Network(const Arrays& stored) : Network(ShapeOf(stored), stored) {}

Network::Network(const NetworkShape& shape, const Arrays& stored)
    : architecture_(std::make_shared<Architecture>(shape)) {
  CheckWeights("", stored);
  weights.resize(architecture_->parameters().num_weights());
  Visit("", weights, LoadFrom{stored});
}

Arrays Network::Weights() const {
  Arrays stored;
  Visit("", weights, SaveTo{stored});
  return stored;
}

void Network::CheckWeights(const std::string& prefix, const Arrays& arrays) const {
  const Parameters& parameters = architecture_->parameters();
  for (const Parameter& parameter : parameters) {
    CheckArray(arrays, prefix + parameter.name, {parameter.shape}, Sign::kAny);
  }
  for (const auto& [name, array] : arrays) {
    if (!name.starts_with(prefix)) continue;
    if (std::ranges::count(parameters, name.substr(prefix.size()), &Parameter::name) > 0) continue;
    throw UnknownArray(name);
  }
  if (shape().convolution) return;
  const auto& rows = std::get<std::vector<float>>(arrays.at(prefix + "rows.weight").values);
  const int width = parameters.front().columns();
  if (std::count(rows.begin(), rows.begin() + width, 0.0F) != width) {
    throw std::invalid_argument(
        Concat("row 0 of ", prefix, "rows.weight is for the padding; it must be zero"));
  }
}

void Network::Forward(const Inputs& inputs, Pass& pass) const {
  architecture_->Forward(*kernels, addresses(), inputs, pass);
}

Matrix Network::Backward(Pass& pass, float* dense_gradient) const {
  return architecture_->Backward(*kernels, addresses(), architecture_->InDenseBlock(dense_gradient),
                                 pass);
}

Addresses<const float> Network::addresses() const {
  Addresses<const float> addresses;
  std::ranges::transform(architecture_->parameters(), addresses.begin(),
                         [&](const Parameter& parameter) { return &weights[parameter.at]; });
  return addresses;
}

}  // namespace gridcade::learn
