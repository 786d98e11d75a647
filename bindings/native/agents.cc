// Built-in agents, and the learner's first layer.
#include <pybind11/stl.h>

#include <cmath>

#include "agents/agent.h"
#include "agents/joystick.h"
#include "agents/network/bit_linear.h"
#include "bindings/native/environment.h"
#include "bindings/native/gil.h"
#include "bindings/native/inputs.h"
#include "envs/base/platform_system.h"
#include "envs/base/text.h"

namespace gridcade::python {
namespace {

py::array_t<int64_t> AsArray(std::span<const Action> actions) {
  py::array_t<int64_t> array(std::ssize(actions));
  std::ranges::copy(actions, array.mutable_data());
  return array;
}

class BoundAgent {
 public:
  BoundAgent(const std::string& spec, Environment& environment, py::handle seed)
      : environment_(environment),
        agent_(spec, Turn(environment)->engine, seed.is_none() ? FreshEntropy() : ReadSeed(seed)) {}

  py::array_t<int64_t> Act() {
    const Turn turn(environment_);
    {
      WithoutGil released;
      agent_.Act(turn->actions, [&] { released.CheckSignals(); });
    }
    return AsArray(turn->actions);
  }

  py::array_t<int64_t> Explore(py::handle given) {
    const Turn turn(environment_);
    ReadActions(given, turn->engine.spaces(), turn->actions);
    agent_.Explore(turn->actions);
    return AsArray(turn->actions);
  }

  // A row for each slot: the logits of the environment's actions, and then the value.
  py::array_t<float> Outputs() {
    const Turn turn(environment_);
    const Engine& engine = turn->engine;
    const int actions = engine.spaces().num_actions();
    py::array_t<float> rows({engine.num_envs(), actions + 1});
    for (int slot = 0; slot < engine.num_envs(); ++slot) {
      const learn::PolicyOutput output = agent_.OutputFor(slot);
      float* const row = rows.mutable_data(slot);
      // Where several actions mean the same, the agent takes only one of them.
      for (int action = 0; action < actions; ++action) {
        const Action own = engine.OwnAction(slot, static_cast<Action>(action));
        row[action] = engine.ActionFor(slot, own) == action ? output.logits()[own] : -INFINITY;
      }
      row[actions] = output.value();
    }
    return rows;
  }

  bool HasQNetwork() const { return agent_.has_q_network(); }

 private:
  Environment& environment_;
  Agent agent_;
};

using Bits = py::array_t<uint8_t, py::array::c_style>;
using Floats = py::array_t<float, py::array::c_style>;

constexpr int kSamplesWorthThreads = 64;

// The most threads to use: all that the process may have, unless the caller says otherwise.
int ReadThreads(py::handle given) {
  if (given.is_none()) return std::min(AvailableCpus(), kMaxThreads);
  const int64_t threads = ReadInt(given, "num_threads");
  if (threads < 1 || threads > kMaxThreads) {
    throw std::invalid_argument(
        Concat("num_threads is ", threads, "; it must be from 1 to ", kMaxThreads));
  }
  return static_cast<int>(threads);
}

BitBatch BatchOf(const Bits& bits, const Floats& weights, const Floats& sums, int threads) {
  if (bits.ndim() != 2 || weights.ndim() != 3 || sums.ndim() != 2 || weights.shape(0) < 1 ||
      weights.shape(1) != 8 * bits.shape(1) || weights.shape(2) != kSlabWidth ||
      sums.shape(0) != bits.shape(0) || sums.shape(1) != weights.shape(0) * kSlabWidth) {
    throw std::invalid_argument(
        "the packed observations don't have the shape of this layer's inputs");
  }
  return {bits.data(), bits.shape(0), bits.shape(1), static_cast<int>(weights.shape(0)),
          bits.shape(0) < kSamplesWorthThreads ? 1 : threads};
}

}  // namespace

void BindAgents(py::module_& module) {
  py::class_<BoundAgent>(module, "Agent")
      .def(py::init<const std::string&, Environment&, py::handle>(), py::keep_alive<1, 3>())
      .def("act", &BoundAgent::Act)
      .def("explore", &BoundAgent::Explore)
      .def("outputs", &BoundAgent::Outputs)
      .def("has_q_network", &BoundAgent::HasQNetwork);

  py::class_<Joystick>(module, "Joystick")
      .def(py::init([](const std::string& game) { return Joystick(FindGame(game)); }))
      .def("change", &Joystick::Change)
      .def("forget_taps", &Joystick::ForgetTaps)
      .def("take_action", [](Joystick& self, Environment& environment) {
        const Turn turn(environment);
        turn->engine.RequireStarted();
        return self.TakeAction(turn->engine.state(0));
      });

  module.attr("SLAB_WIDTH") = kSlabWidth;
  module.def("layer_threads", ReadThreads);
  module.def(
      "sum_rows",
      [](const Bits& bits, const Floats& weights, Floats sums, int threads) {
        SumRows(BatchOf(bits, weights, sums, threads), weights.data(), sums.mutable_data());
      },
      py::arg(), py::arg(), py::arg().noconvert(), py::arg());
  module.def(
      "add_to_rows",
      [](const Bits& bits, const Floats& sums, Floats weights, int threads) {
        AddToRows(BatchOf(bits, weights, sums, threads), sums.data(), weights.mutable_data());
      },
      py::arg(), py::arg(), py::arg().noconvert(), py::arg());
}

}  // namespace gridcade::python
