// A dense layer with a memory: a GRU, as torch.nn.GRUCell computes it, reads the layer below and
// the last action, and "recall.weight" times its new state is added to the dense layer's sums.
#pragma once

#include "agents/network/layers.h"

namespace gridcade::learn {

class Recurrent final : public Layer {
 public:
  // `dense` is the network's second layer.
  Recurrent(const NetworkShape& shape, Dense dense, Parameters& parameters);

  const Matrix& Forward(const Call& call, const Matrix& below, Trace& trace) const override;
  // It uses up the trace, so it can run only once for each Forward.
  Matrix Backward(const Call& call, const Matrix& gradient, Trace& trace) const override;

 private:
  int units_;
  int gates_;
  int num_actions_;
  Dense dense_;
  int input_weight_;
  int state_weight_;
  int action_weight_;
  int recall_weight_;
  int input_bias_;
  int state_bias_;
};

}  // namespace gridcade::learn
