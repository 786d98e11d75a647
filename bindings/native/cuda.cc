// A batch's calls on a GPU. gridcade.cuda makes and checks the tensors, and passes their addresses.
#ifdef GRIDCADE_HAS_CUDA

#include <pybind11/stl.h>

#include <bit>

#include "bindings/native/environment.h"

namespace gridcade::python {
namespace {

using Address = uintptr_t;

// obs, reward, terminated, truncated, final_obs, events, and for info and then for the final info:
// an int64 array of four rows, and what each episode started with. 0 leaves one out.
using Addresses = std::array<Address, 10>;

Outputs OutputsAt(const Addresses& addresses, int num_envs) {
  const auto info = [&](int first) -> InfoOutputs {
    auto* rows = std::bit_cast<int64_t*>(addresses[first]);
    if (!rows) return {};
    return {rows, rows + num_envs, rows + 2 * num_envs, rows + 3 * num_envs,
            std::bit_cast<ByOption<int32_t>*>(addresses[first + 1])};
  };
  return {.obs = std::bit_cast<uint8_t*>(addresses[0]),
          .info = info(6),
          .reward = std::bit_cast<float*>(addresses[1]),
          .terminated = std::bit_cast<bool*>(addresses[2]),
          .truncated = std::bit_cast<bool*>(addresses[3]),
          .final_obs = std::bit_cast<uint8_t*>(addresses[4]),
          .final_info = info(8),
          .events = std::bit_cast<EventCounts*>(addresses[5])};
}

void UseGpu(Environment& environment, int device) {
  const Turn turn(environment);
  turn->gpu = std::make_unique<cuda::CudaBatch>(turn->engine, device);
}

void StepOnGpu(Environment& environment, py::handle actions, Address data, int bytes,
               const Addresses& outputs, Address stream) {
  const Turn turn(environment, Turn::kLeave);
  const auto text = [actions](int slot) {
    const py::gil_scoped_acquire held;
    return py::str(actions[py::int_(slot)].attr("item")()).cast<std::string>();
  };
  const py::gil_scoped_release released;
  turn->gpu->Step({std::bit_cast<const void*>(data), bytes, text},
                  OutputsAt(outputs, turn->engine.num_envs()), std::bit_cast<void*>(stream));
}

void ResetOnGpu(Environment& environment, Address mask, const Addresses& outputs, Address stream) {
  const Turn turn(environment, Turn::kLeave);
  turn->gpu->Reset(std::bit_cast<const bool*>(mask), OutputsAt(outputs, turn->engine.num_envs()),
                   std::bit_cast<void*>(stream));
}

void ReportOnGpu(Environment& environment, const Addresses& outputs, Address stream) {
  const Turn turn(environment, Turn::kLeave);
  turn->gpu->Report(OutputsAt(outputs, turn->engine.num_envs()), std::bit_cast<void*>(stream));
}

// Whether info has level_id, and for each further key its column in each game: of the options, and
// of the events. Then the widths of those two arrays.
py::tuple InfoLayout(Environment& environment) {
  const Turn turn(environment, Turn::kLeave);
  const auto columns = [](const std::vector<InfoKeys::Column>& given) {
    py::dict by_key;
    for (const InfoKeys::Column& column : given) by_key[column.key] = column.index_by_game;
    return by_key;
  };
  return py::make_tuple(turn->keys.has_level_id, columns(turn->keys.options),
                        turn->engine.settings().events ? columns(turn->keys.events) : py::dict(),
                        ByOption<int32_t>().size(), EventCounts().size());
}

}  // namespace

void BindCuda(EnvironmentClass& environment) {
  environment.def("use_gpu", UseGpu)
      .def("step_on_gpu", StepOnGpu)
      .def("reset_on_gpu", ResetOnGpu)
      .def("report_on_gpu", ReportOnGpu)
      .def("info_layout", InfoLayout);
}

}  // namespace gridcade::python

#endif
