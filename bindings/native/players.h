// Schedules and players as Python gives them.
#pragma once

#include <pybind11/pybind11.h>

#include <functional>

#include "agents/evaluation.h"

namespace gridcade::python {

namespace py = pybind11;

// Takes the package's Schedule dataclass.
Schedule ReadSchedule(py::handle given);

// Takes any of the package's `Playing` types. A function's players need the GIL.
PlayerFactory FactoryOf(const py::object& player);

// Calls `play` for a built-in agent's name or for a policy, with a progress bar and with Ctrl-C
// heeded. For a built-in agent it releases the GIL meanwhile.
void PlayWith(const py::object& player, const Schedule& schedule,
              const std::function<void(const PlayerFactory&, const Progress&)>& play);

}  // namespace gridcade::python
