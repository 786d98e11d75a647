// gridcade._native. The Python package is its only caller, and _native.pyi gives its types.
#include <pybind11/stl.h>

#include <cstring>
#include <set>

#include "bindings/native/environment.h"
#include "bindings/native/inputs.h"

namespace gridcade::python {
namespace {

using py::literals::operator""_a;

py::tuple NamesOf(std::span<const Named> items) {
  py::list names;
  for (const Named& item : items) names.append(item.name);
  return {names};
}

py::dict Describe(Environment& environment) {
  const Turn turn(environment);
  const Engine& engine = turn->engine;
  const EnvSettings& settings = engine.settings();
  const bool whole_bytes = settings.obs.kind != ObsKind::kPlanes && !settings.obs.floats;
  const int num_features =
      settings.obs.kind == ObsKind::kSparse ? SparseWriter(engine.game()).num_features() : 0;
  const int high = num_features > 0 ? num_features - 1 : whole_bytes ? 255 : 1;
  const std::vector shape(turn->obs.batch_shape().begin() + 1, turn->obs.batch_shape().end());
  return py::dict("game"_a = engine.game().name, "id"_a = engine.entry().id(),
                  "options"_a = settings.options, "num_envs"_a = engine.num_envs(),
                  "num_threads"_a = engine.num_threads(), "shape"_a = shape,
                  "dtype"_a = turn->obs.dtype(), "high"_a = high, "num_features"_a = num_features,
                  "width"_a = settings.obs.view != 0 ? settings.obs.view : engine.field().width,
                  "action_names"_a = NamesOf(engine.game().actions),
                  "channels"_a = NamesOf(ChannelsOf(engine.game())),
                  "gauges"_a = NamesOf(engine.game().gauges));
}

// A message may quote a path, which need not be UTF-8.
void Raise(py::handle type, const std::exception& error) {
  const auto length = static_cast<py::ssize_t>(std::strlen(error.what()));
  py::set_error(type, py::reinterpret_steal<py::object>(
                          PyUnicode_DecodeUTF8(error.what(), length, "replace")));
}

void TranslateErrors(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const BadFile& error) {
    Raise(py::module_::import("gridcade._native").attr("BadFile"), error);
  } catch (const std::invalid_argument& error) {
    Raise(PyExc_ValueError, error);
  } catch (const ResetNeeded& error) {
    Raise(py::module_::import("gymnasium.error").attr("ResetNeeded"), error);
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("VERSION") = GRIDCADE_VERSION;
  module.attr("BadFile") = py::exception<BadFile>(module, "BadFile", PyExc_ValueError);
  py::register_local_exception_translator(TranslateErrors);

  module.def("games", [] {
    py::dict ids;
    for (const GameEntry& game : AllGames()) ids[py::str(game.description.name)] = game.id();
    return ids;
  });
  module.def("game_name", [](const std::string& game) { return FindGame(game).description.name; });
  module.def("option_names", [] {
    std::set<std::string> names;
    for (const GameEntry& game : AllGames()) {
      for (const Option& option : OptionsOf(game)) {
        names.emplace(option.name);
      }
    }
    return std::vector(names.begin(), names.end());
  });
  module.def("play_options", PlayOptions);

  EnvironmentClass environment(module, "Environment");
  environment
      .def(py::init([](const std::string& game, py::handle num_envs, const Options& options) {
        return std::make_unique<Environment>(game, ReadInt(num_envs, "num_envs"), options);
      }))
      .def("describe", Describe)
      .def("started", [](Environment& self) { return Turn(self)->engine.started(); })
      .def("close", &Environment::Close);
  BindStepping(environment);
  BindStates(environment);
  BindDrawing(environment);
  BindAgents(module);
  BindEvaluation(module);
  BindLearning(module);
}

}  // namespace gridcade::python
