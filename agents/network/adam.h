// One step of Adam over weights that belong to PyTorch, as torch.optim.Adam takes it.
#pragma once

#include <cstdint>
#include <span>

#include "agents/network/kernels.h"

namespace gridcade::learn {

struct AdamSettings {
  // What the kernel needs for the step of this number, counted from 1.
  Kernels::AdamStep StepAt(double number, double gradient_scale) const;

  double rate;
  double mean_decay;
  double square_decay;
  double epsilon;
  double weight_decay = 0;
};

struct AdamTensor {
  AdamSettings settings;
  float* weights;
  const float* gradients;
  float* means;
  float* squares;
  float* steps;  // How many it has taken.
  int64_t size;
  // A table of rows has their width here, and otherwise it is 0. A row whose gradient is zero
  // stays as it is, with its moments.
  int row_width;
};

// What a gradient of this length is multiplied by, as torch.nn.utils.clip_grad_norm_ has it.
double ClippingScale(double norm, double max_norm);

// The gradients count as one vector, which is scaled down to `max_norm` if it is longer.
void StepAdam(std::span<const AdamTensor> tensors, double max_norm, int threads);

}  // namespace gridcade::learn
