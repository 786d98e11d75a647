// Changes to the options that go by episode.
#include <pybind11/stl.h>

#include "bindings/native/environment.h"
#include "bindings/native/inputs.h"

namespace gridcade::python {
namespace {

// Each change is a pair of options and indices.
void SetOptions(Environment& environment,
                const std::vector<std::pair<Options, py::object>>& given) {
  const Turn turn(environment);
  std::vector<OptionChange> changes;
  changes.reserve(given.size());
  for (const auto& [options, indices] : given) {
    changes.push_back({options, ReadSlots(indices, "indices", turn->engine)});
  }
  turn->engine.SetOptions(changes);
}

// The canonical options of slots' next games, each with the slots that have them.
std::vector<std::pair<Options, std::vector<int>>> OptionsBySlots(Environment& environment) {
  const Turn turn(environment);
  std::map<const EnvSettings*, size_t> places;
  std::vector<std::pair<Options, std::vector<int>>> groups;
  for (int slot = 0; slot < turn->engine.num_envs(); ++slot) {
    const EnvSettings& settings = turn->engine.settings_of(slot);
    const auto [place, is_new] = places.emplace(&settings, groups.size());
    if (is_new) groups.emplace_back(settings.options, std::vector<int>());
    groups[place->second].second.push_back(slot);
  }
  return groups;
}

void Report(Environment& environment, const std::vector<std::string>& options) {
  const Turn turn(environment);
  for (const std::string& option : options) turn->keys.Report(turn->engine, option);
}

}  // namespace

void BindOptions(EnvironmentClass& environment) {
  environment.def("set_options", SetOptions)
      .def("options_by_slots", OptionsBySlots)
      .def("report", Report);
}

}  // namespace gridcade::python
