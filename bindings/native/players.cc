#include "bindings/native/players.h"

#include <pybind11/stl.h>

#include <optional>

#include "agents/agent.h"
#include "bindings/cli/progress.h"
#include "bindings/native/gil.h"
#include "bindings/native/inputs.h"
#include "bindings/native/outputs.h"
#include "bindings/painter.h"

namespace gridcade::python {
namespace {

class PolicyPlayer final : public Player {
 public:
  PolicyPlayer(py::object policy, Engine& engine)
      : policy_(std::move(policy)), engine_(engine), obs_(engine), starts_(NoStarts()) {}

  void StartEpisode(int slot, uint64_t /*seed*/) override { starts_.mutable_at(slot) = true; }

  void Act(std::span<Action> actions, const Poll& poll) override {
    if (poll) poll();
    py::array obs = obs_.NewBatch();
    engine_.Report({BytesOf(obs)});
    ReadActions(policy_(obs, std::exchange(starts_, NoStarts())), engine_.spaces(), actions);
  }

 private:
  py::array_t<bool> NoStarts() const {
    py::array_t<bool> starts(engine_.num_envs());
    std::fill_n(starts.mutable_data(), starts.size(), false);
    return starts;
  }

  py::object policy_;
  Engine& engine_;
  ObsArrays obs_;
  py::array_t<bool> starts_;
};

// It may hold a path, which need not be UTF-8.
std::string NameOf(py::handle agent) {
  return py::module_::import("os").attr("fsencode")(agent).cast<std::string>();
}

}  // namespace

PlayerFactory PolicyFactory(const py::object& policy) {
  return [policy](Engine& engine) { return std::make_unique<PolicyPlayer>(policy, engine); };
}

Schedule ReadSchedule(py::handle given) {
  Schedule schedule{.game = given.attr("game").cast<std::string>(),
                    .options = given.attr("options").cast<Options>(),
                    .episodes = ReadInt(given.attr("episodes"), "episodes"),
                    .seed = ReadSeed(given.attr("seed")),
                    .first_episode = ReadInt(given.attr("first_episode"), "first_episode"),
                    .make_painter = kPainterIfBuilt};
  if (!given.attr("num_envs").is_none()) {
    schedule.num_envs = ReadInt(given.attr("num_envs"), "num_envs");
  }
  return schedule;
}

void PlayWith(const py::object& player, const Schedule& schedule,
              const std::function<void(const PlayerFactory&, const Progress&)>& play) {
  const bool built_in = py::isinstance<py::str>(player);
  const std::string name = built_in ? NameOf(player) : "policy";
  const PlayerFactory make_player = built_in ? AgentNamed(name) : PolicyFactory(player);
  cli::ProgressBar bar(schedule.game + ' ' + name);
  std::optional<WithoutGil> released;
  if (built_in) released.emplace();
  play(make_player, [&](int64_t finished) {
    bar.Update(static_cast<double>(finished) / static_cast<double>(schedule.episodes));
    if (released) released->CheckSignals();
  });
}

}  // namespace gridcade::python
