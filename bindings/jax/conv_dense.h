// What XLA calls for gridcade.jax.conv_dense. Every array may have the same axes in front, over
// which the calls are independent. The weights are a Convolution's, in its order.
//
//   planes, weights...                   ->  outputs
//   planes, weights...                   ->  outputs, ticket
//   planes, weights..., gradient, ticket ->  the weights' gradients...
//
// A ticket is two words that name what a forward call has kept. If that is gone by the time of the
// backward call, it is computed again, so no result depends on it.
#pragma once

#include "bindings/jax/xla_abi.h"

namespace gridcade::xla {

Error* ConvDense(const CallFrame* given);

}  // namespace gridcade::xla
