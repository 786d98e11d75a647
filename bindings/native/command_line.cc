// The command line, with the parts of it that Python supplies.
#include <pybind11/stl.h>

#include "bindings/cli/cli.h"
#include "bindings/native/environment.h"
#include "bindings/native/players.h"

namespace gridcade::python {
namespace {

// Turns the errors that users can cause into those from which the command line finds its exit
// status. Any other is a bug, and keeps its traceback.
auto Translating(const auto& call) {
  try {
    return call();
  } catch (const py::error_already_set& error) {
    const auto message =
        py::str(error.value()).attr("encode")("utf-8", "replace").cast<std::string>();
    if (error.matches(PyExc_KeyboardInterrupt)) throw cli::Interrupted(message);
    if (error.matches(py::module_::import("gridcade._native").attr("BadFile")))
      throw BadFile(message);
    if (error.matches(PyExc_ValueError)) throw std::invalid_argument(message);
    for (PyObject* type : {PyExc_OSError, PyExc_RuntimeError, PyExc_ImportError, PyExc_MemoryError,
                           PyExc_FloatingPointError}) {
      if (error.matches(type)) throw std::runtime_error(message);
    }
    throw;
  }
}

// Decodes text as Python decodes its own arguments, which need not be UTF-8.
py::object ToPython(const std::string& text) {
  return py::module_::import("os").attr("fsdecode")(py::bytes(text));
}

py::object ToPython(const auto& value) { return py::cast(value); }

py::list ToPython(const std::vector<std::string>& texts) {
  py::list result;
  for (const std::string& text : texts) result.append(ToPython(text));
  return result;
}

py::dict ToPython(const Options& options) {
  py::dict result;
  for (const auto& [name, value] : options) result[ToPython(name)] = ToPython(value);
  return result;
}

// `open_agent(agent, game, options)` returns the game, the options, a policy, and whether the
// policy brought options.
// `run_command(name, **arguments)` does the work of a command.
int RunCommandLine(const std::vector<std::string>& words, const py::object& open_agent,
                   const py::object& run_command) {
  const cli::Python python = {
      [&](const std::string& agent, const std::optional<std::string>& game,
          const Options& options) {
        return Translating([&] {
          const py::tuple opened = open_agent(ToPython(agent), game, ToPython(options));
          const auto replies = [policy = py::object(opened[2])] {
            const py::tuple counts =
                py::module_::import("gridcade.players.choosing").attr("replies_of")(policy);
            return cli::Replies{counts[0].cast<int64_t>(), counts[1].cast<int64_t>()};
          };
          return cli::ChosenAgent{opened[0].cast<std::string>(), opened[1].cast<Options>(),
                                  FactoryOf(opened[2]), replies, opened[3].cast<bool>()};
        });
      },
      [&](const std::string& command, const cli::Values& values) {
        py::dict arguments;
        for (const auto& [name, value] : values) {
          arguments[py::str(name)] =
              std::visit([](const auto& held) -> py::object { return ToPython(held); }, value);
        }
        Translating([&] { run_command(command, **arguments); });
      }};
  return cli::Run(words, &python);
}

}  // namespace

void BindCommandLine(py::module_& module) { module.def("run_command_line", RunCommandLine); }

}  // namespace gridcade::python
