// What gridcade.nn needs. Tensors come as their addresses, since a call must take microseconds:
// the Python side checks each one's type, size and layout first.
#include <pybind11/stl.h>

#include <mutex>
#include <tuple>

#include "agents/network/adam.h"
#include "agents/network/borrowed.h"
#include "bindings/jax/conv_dense.h"
#include "bindings/native/environment.h"
#include "bindings/native/gil.h"

namespace gridcade::python {
namespace {

using learn::BorrowedNetwork;

template <class T>
T* At(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
std::vector<T*> AtEach(const std::vector<uintptr_t>& addresses, const BorrowedNetwork& network) {
  if (addresses.size() != network.architecture().parameters().size()) {
    throw std::invalid_argument("each parameter needs an address");
  }
  std::vector<T*> pointers(addresses.size());
  std::ranges::transform(addresses, pointers.begin(), At<T>);
  return pointers;
}

// Autograd may go back through one graph on several threads.
struct SharedTape {
  learn::Tape tape;
  std::mutex mutex;
};

// `planes` is the channels, height and width, or else it is empty and there are features.
BorrowedNetwork NewNetwork(const std::vector<int>& planes, int layout, int num_features,
                           const std::vector<int>& widths, int outputs, bool norm, int filters,
                           int kernel_size, int stride) {
  learn::NetworkShape shape = {num_features, widths, outputs, norm};
  if (!planes.empty()) {
    shape.convolution = {{planes.at(0), planes.at(1), planes.at(2)}, filters, kernel_size, stride};
  }
  return {shape, static_cast<learn::PlanesLayout>(layout)};
}

std::unique_ptr<SharedTape> Forward(const BorrowedNetwork& network, uintptr_t obs, bool are_floats,
                                    int64_t size, int length, const std::vector<uintptr_t>& weights,
                                    uintptr_t outputs, bool is_taped, int threads) {
  learn::ObsBatch batch = {At<const Feature>(obs), size, length};
  if (network.architecture().shape().convolution) batch.values = At<const uint8_t>(obs);
  if (are_floats) batch.values = At<const float>(obs);
  auto kept = is_taped ? std::make_unique<SharedTape>() : nullptr;
  const WithoutGil released;
  network.Forward(batch, AtEach<const float>(weights, network), At<float>(outputs),
                  kept ? &kept->tape : nullptr, std::min(threads, kMaxThreads));
  return kept;
}

void Backward(const BorrowedNetwork& network, SharedTape& kept,
              const std::vector<uintptr_t>& weights, uintptr_t gradient,
              const std::vector<uintptr_t>& gradients, int threads) {
  const WithoutGil released;
  const std::scoped_lock lock(kept.mutex);
  network.Backward(kept.tape, AtEach<const float>(weights, network), At<const float>(gradient),
                   AtEach<float>(gradients, network), std::min(threads, kMaxThreads));
}

// Each tuple has the members of an AdamSettings, or those of an AdamTensor with its group's index.
using GroupTuple = std::tuple<double, double, double, double, double>;
using TensorTuple =
    std::tuple<size_t, uintptr_t, int, uintptr_t, uintptr_t, uintptr_t, uintptr_t, int64_t>;

void StepAdam(const std::vector<GroupTuple>& groups, const std::vector<TensorTuple>& given,
              double max_norm, int threads) {
  std::vector<learn::AdamTensor> tensors;
  tensors.reserve(given.size());
  for (const auto& [group, gradients, row_width, weights, means, squares, steps, size] : given) {
    const auto [rate, mean_decay, square_decay, epsilon, weight_decay] = groups.at(group);
    tensors.push_back({{rate, mean_decay, square_decay, epsilon, weight_decay},
                       At<float>(weights),
                       At<const float>(gradients),
                       At<float>(means),
                       At<float>(squares),
                       At<float>(steps),
                       size,
                       row_width});
  }
  const WithoutGil released;
  learn::StepAdam(tensors, max_norm, std::min(threads, kMaxThreads));
}

}  // namespace

void BindNetworks(py::module_& module) {
  const py::class_<SharedTape> tape(module, "Tape");
  py::class_<BorrowedNetwork>(module, "Layers")
      .def(py::init(&NewNetwork))
      .def("parameters",
           [](const BorrowedNetwork& self) {
             py::dict shapes;
             for (const learn::Parameter& parameter : self.architecture().parameters()) {
               shapes[py::str(parameter.name)] = py::tuple(py::cast(parameter.shape));
             }
             return shapes;
           })
      .def("forward", Forward)
      .def("backward", Backward);
  module.def("step_adam", StepAdam);
  module.attr("XLA_CONV_DENSE") = py::capsule(reinterpret_cast<void*>(xla::ConvDense));
}

}  // namespace gridcade::python
