// gridcade._native. The Python package is its only caller, and _native.pyi gives its types.
#include <pybind11/stl.h>

#include <cstring>

#include "bindings/native/environment.h"
#include "bindings/native/inputs.h"
#include "envs/base/text.h"
#include "envs/core/stored_level.h"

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
  return py::dict("game"_a = engine.entry().name, "id"_a = engine.entry().id(),
                  "options"_a = settings.options, "num_envs"_a = engine.num_envs(),
                  "num_threads"_a = engine.num_threads(), "shape"_a = shape,
                  "dtype"_a = turn->obs.dtype(), "high"_a = high, "num_features"_a = num_features,
                  "width"_a = settings.obs.view != 0 ? settings.obs.view : engine.field().width,
                  "action_names"_a = NamesOf(engine.game().actions),
                  "channels"_a = NamesOf(ChannelsOf(engine.game())),
                  "gauges"_a = NamesOf(engine.game().gauges));
}

py::dict OptionTable(const std::string& game) {
  py::dict table;
  for (const Option& option : OptionsOf(FindGame(game))) {
    table[py::str(option.name)] =
        py::dict("scope"_a = NameOf(option.scope), "default"_a = option.default_text(),
                 "batch_only"_a = option.batch_only);
  }
  return table;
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
  module.def("available_cpus", AvailableCpus);
  module.attr("VERSION") = GRIDCADE_VERSION;
  module.attr("BadFile") = py::exception<BadFile>(module, "BadFile", PyExc_ValueError);
  py::register_local_exception_translator(TranslateErrors);

  module.def("games", [] {
    py::dict ids;
    for (const GameEntry& game : AllGames()) ids[py::str(game.name)] = game.id();
    return ids;
  });
  module.def("newest_games", [] {
    py::list names;
    for (const GameEntry& game : AllGames()) {
      if (game.newest()) names.append(game.name);
    }
    return names;
  });
  module.def("game_name", [](const std::string& game) { return FindGame(game).name; });
  module.def("option_table", OptionTable);
  module.def("canonical_options", [](const std::string& game, const Options& options) {
    return ReadSettings(FindGame(game), options).options;
  });
  module.def("single_options", SingleOptions);
  module.def("overridden_options", [](const Options& base, const Options& given) {
    py::dict result;  // Bytes, since a path need not be UTF-8.
    for (const auto& [name, value] : Overridden(base, given))
      result[py::str(name)] = py::bytes(value);
    return result;
  });
  module.def("upgrade_stored_options", UpgradeStoredOptions);
  module.def("parse_count", [](const std::string& what, const std::string& text) {
    return ParseInt(what, text, 0, INT64_MAX);
  });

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
  BindCommandLine(module);
}

}  // namespace gridcade::python
