// What gridcade.jax needs: XLA's handler, the same call on NumPy arrays, and snapshots.
#include <pybind11/stl.h>

#include "agents/evaluation.h"
#include "bindings/jax/handler.h"
#include "bindings/native/environment.h"
#include "bindings/native/gil.h"
#include "envs/pure/pure_game.h"

namespace gridcade::python {
namespace {

using pure::PureGame;
using StateWords = py::array_t<uint32_t, py::array::c_style>;

// The package makes the arrays, contiguous and of the right types.
void RunPure(PureGame& game, const std::vector<int64_t>& header,
             const std::vector<py::array>& inputs, const std::vector<py::array>& outputs) {
  const auto plain = [](const std::vector<py::array>& given) {
    std::vector<pure::Array> arrays;
    arrays.reserve(given.size());
    for (const py::array& array : given) {
      arrays.push_back({const_cast<void*>(array.data()), array.size()});
    }
    return arrays;
  };
  const pure::Call call = game.Bind(header, plain(inputs), plain(outputs));
  const WithoutGil released;
  game.Run(call);
}

// The names have the order of a row of parameters.
std::vector<std::string_view> OptionNames(const PureGame& game) {
  std::vector<std::string_view> names = {"start_stage", "lives"};
  for (const IntOption& option : game.description().options) names.push_back(option.name);
  return names;
}

// The column of info that each event has.
std::map<std::string_view, int> EventColumns(const PureGame& game) {
  std::map<std::string_view, int> columns;
  const std::vector<Named> events = EventsOf(game.description());
  for (int column = pure::kFirstEventInfo; column < game.constants().info_columns; ++column) {
    const std::string_view name = events[column - pure::kFirstEventInfo].name;
    if (!name.empty()) columns[name] = column;
  }
  return columns;
}

}  // namespace

void BindPure(py::module_& module) {
  module.attr("EVALUATION_STEP_LIMIT") = kEvaluationStepLimit;
  module.attr("MAX_PURE_CHOICES") = pure::kMaxChoices;
  module.attr("XLA_HANDLER") = py::capsule(reinterpret_cast<void*>(xla::RunOnCpu));

  py::class_<PureGame, std::shared_ptr<PureGame>>(module, "PureGame")
      .def("spec", [](const PureGame& game) { return py::bytes(game.spec()); })
      .def("state_words", [](const PureGame& game) { return game.constants().state_words; })
      .def("rows", &PureGame::rows)
      .def("info_columns", [](const PureGame& game) { return game.constants().info_columns; })
      .def("has_levels", [](const PureGame& game) { return game.constants().has_levels; })
      .def("option_names", OptionNames)
      .def("event_columns", EventColumns)
      .def("run", RunPure)
      .def("save",
           [](PureGame& game, const StateWords& state) {
             return py::bytes(game.Save({state.data(), static_cast<size_t>(state.size())}));
           })
      .def("load", [](PureGame& game, const py::bytes& snapshot) {
        StateWords state(py::ssize_t{game.rows()} * game.constants().state_words);
        game.Load(snapshot, {state.mutable_data(), static_cast<size_t>(state.size())});
        return state;
      });
  module.def("pure_game", [](const std::string& game, const Options& options) {
    return PureGame::For(game, options, kPainterIfBuilt);
  });
}

}  // namespace gridcade::python
