#include "agents/network/recurrent.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gridcade::learn {
namespace {

// The update gates' biases start evenly spread from 0 to this, so that the units keep what they
// hold for 2 to about 20 steps.
constexpr float kLongestBias = 3;

struct RecurrentTrace {
  Trace dense;
  Matrix inputs;
  int sequences = 0;
  std::vector<int8_t> last_actions;
  Scratch before;  // The state.
  Scratch after;
  Scratch from_input;  // These two are those of Kernels::gate, and then of Kernels::ungate.
  Scratch from_state;
  Scratch state_gradient;
  Scratch transposed;
};

}  // namespace

Recurrent::Recurrent(const NetworkShape& shape, Dense dense, Parameters& parameters)
    : units_(shape.memory),
      gates_(3 * units_),
      num_actions_(shape.num_actions()),
      dense_(std::move(dense)) {
  const auto over = [](int inputs) { return Uniform(1 / std::sqrt(static_cast<float>(inputs))); };
  const auto bias = [units = size_t{1} * units_](size_t gate, Rng&) {
    return gate / units == 1 ? kLongestBias * (gate - units) / units : 0;
  };
  const int width = shape.widths[0];
  input_weight_ = parameters.Add({"memory.weight_ih", {gates_, width}, over(width), true});
  state_weight_ = parameters.Add({"memory.weight_hh", {gates_, units_}, over(gates_), true});
  action_weight_ = parameters.Add({"last_action.weight", {num_actions_, gates_}, over(gates_)});
  recall_weight_ = parameters.Add({"recall.weight", {shape.widths[1], units_}, over(gates_), true});
  input_bias_ = parameters.Add({"memory.bias_ih", {gates_}, bias});
  state_bias_ = parameters.Add({"memory.bias_hh", {gates_}});
}

const Matrix& Recurrent::Forward(const Call& call, const Matrix& below, Trace& trace) const {
  RecurrentTrace& kept = trace.As<RecurrentTrace>();
  const Kernels& kernels = call.kernels;
  const Sequences& sequences = call.inputs.sequences;
  const int size = below.rows;
  const int count = kept.sequences = sequences.count;
  kept.inputs = below;
  kept.last_actions.resize(size);
  const Matrix before = kept.before.Shaped(size, units_);
  const Matrix after = call.states = kept.after.Shaped(size, units_);
  const Matrix from_input = kept.from_input.Shaped(size, gates_);
  const Matrix from_state = kept.from_state.Shaped(size, gates_);

  Multiply(kernels, below, call.weights[input_weight_], call.weights[input_bias_], from_input);
  for (int step = 0; step < size; step += count) {
    for (int i = step; i < step + count; ++i) {
      const int8_t action = kept.last_actions[i] = sequences.last_action(i);
      if (action == kNoAction) {
        std::fill_n(before.row(i), units_, 0.0F);
        continue;
      }
      std::copy_n(step == 0 ? sequences.start(i).state.data() : after.row(i - count), units_,
                  before.row(i));
      kernels.add(call.weights[action_weight_] + action * gates_, gates_, from_input.row(i));
    }
    Multiply(kernels, before.Rows(step, count), call.weights[state_weight_], nullptr,
             from_state.Rows(step, count));
    kernels.gate(call.weights[state_bias_], before.row(step), count, units_, from_input.row(step),
                 from_state.row(step), after.row(step));
  }
  const Matrix& sums = dense_.Forward(call, below, kept.dense);
  kernels.times(after.strided(), call.weights[recall_weight_], sums.columns, sums.values,
                sums.stride(), sums.values);
  return sums;
}

Matrix Recurrent::Backward(const Call& call, const Matrix& gradient, Trace& trace) const {
  RecurrentTrace& kept = trace.As<RecurrentTrace>();
  const Kernels& kernels = call.kernels;
  const int count = kept.sequences;
  const Matrix before = kept.before.matrix();
  const Matrix from_input = kept.from_input.matrix();
  const Matrix from_state = kept.from_state.matrix();
  const Matrix states = kept.state_gradient.Shaped(gradient.rows, units_);
  const auto transposed = [&](int weight, int inputs, int outputs) {
    return Transposed(kernels, call.weights[weight], inputs, outputs, kept.transposed);
  };

  WriteWeightGradient(kernels, kept.after.matrix(), gradient, call.gradients[recall_weight_]);
  Multiply(kernels, gradient, transposed(recall_weight_, units_, gradient.columns), nullptr,
           states);

  float* const by_action = call.gradients[action_weight_];
  std::fill_n(by_action, num_actions_ * gates_, 0.0F);
  const float* const by_gate = transposed(state_weight_, units_, gates_);
  for (int step = gradient.rows - count; step >= 0; step -= count) {
    kernels.ungate(before.row(step), count, units_, from_input.row(step), from_state.row(step),
                   states.row(step));
    kernels.times(from_state.Rows(step, count).strided(), by_gate, units_, states.row(step), units_,
                  states.row(step));
    for (int i = step; i < step + count; ++i) {
      if (kept.last_actions[i] == kNoAction) continue;
      kernels.add(from_input.row(i), gates_, by_action + kept.last_actions[i] * gates_);
      if (step > 0) kernels.add(states.row(i), units_, states.row(i - count));
    }
  }

  WriteWeightGradient(kernels, before, from_state, call.gradients[state_weight_]);
  WriteWeightGradient(kernels, kept.inputs, from_input, call.gradients[input_weight_]);
  kernels.sum_columns(from_state, call.gradients[state_bias_]);
  kernels.sum_columns(from_input, call.gradients[input_bias_]);
  const Matrix below = dense_.Backward(call, gradient, kept.dense);
  kernels.times(from_input.strided(), transposed(input_weight_, below.columns, gates_),
                below.columns, below.values, below.stride(), below.values);
  return below;
}

}  // namespace gridcade::learn
