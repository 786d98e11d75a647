// The evaluator and the command line, with Python functions as players.
#include <pybind11/stl.h>

#include <optional>

#include "agents/agent.h"
#include "agents/eval/statistics.h"
#include "bindings/cli/cli.h"
#include "bindings/cli/progress.h"
#include "bindings/native/environment.h"
#include "bindings/native/gil.h"
#include "bindings/native/inputs.h"
#include "envs/base/text.h"

namespace gridcade::python {
namespace {

// Episodes travel as the rows of an array.
using EpisodeTable = py::array_t<int64_t, py::array::c_style>;
constexpr py::ssize_t kEpisodeColumns = sizeof(Episode) / sizeof(int64_t);

// Calls `policy(obs, episode_start)`. It is only used with the GIL held.
class PolicyPlayer final : public Player {
 public:
  PolicyPlayer(py::object policy, Engine& engine)
      : policy_(std::move(policy)), engine_(engine), obs_(engine), starts_(NoStarts()) {}

  void StartEpisode(int slot, uint64_t /*seed*/) override { starts_.mutable_at(slot) = true; }

  void Act(std::span<Action> actions, const Poll& poll) override {
    if (poll) poll();
    py::array obs = obs_.NewBatch();
    engine_.Report({BytesOf(obs)});
    ReadActions(policy_(obs, std::exchange(starts_, NoStarts())), engine_.game(), actions);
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

PlayerFactory PolicyFactory(const py::object& policy) {
  return [policy](Engine& engine) { return std::make_unique<PolicyPlayer>(policy, engine); };
}

// From the dataclass in evaluation.py.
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

std::vector<Episode> PlayAgent(const Schedule& schedule, const std::string& agent) {
  cli::ProgressBar bar(Concat(schedule.game, ' ', agent));
  WithoutGil released;
  return Evaluate(schedule, AgentNamed(agent), [&](int64_t finished) {
    bar.Update(static_cast<double>(finished) / static_cast<double>(schedule.episodes));
    released.CheckSignals();
  });
}

std::vector<Episode> PlayPolicy(const Schedule& schedule, const py::object& policy) {
  cli::ProgressBar bar(schedule.game);
  return Evaluate(schedule, PolicyFactory(policy), [&](int64_t finished) {
    bar.Update(static_cast<double>(finished) / static_cast<double>(schedule.episodes));
  });
}

EpisodeTable Play(py::handle given, const py::object& player) {
  const Schedule schedule = ReadSchedule(given);
  const std::vector<Episode> episodes = py::isinstance<py::str>(player)
                                            ? PlayAgent(schedule, player.cast<std::string>())
                                            : PlayPolicy(schedule, player);
  return EpisodeTable({std::ssize(episodes), kEpisodeColumns}, &episodes.front().seed);
}

py::tuple ResolveSchedule(py::handle given, const std::optional<std::string>& agent) {
  const Schedule schedule = Resolve(ReadSchedule(given));
  if (agent) ParseStrategy(*agent, FindGame(schedule.game).description);
  return py::make_tuple(schedule.game, schedule.options);
}

py::dict SummariseTable(const EpisodeTable& table) {
  const std::span episodes(reinterpret_cast<const Episode*>(table.data()),
                           table.size() / kEpisodeColumns);
  Summary summary;
  {
    WithoutGil released;
    summary = Summarise(episodes, [&] { released.CheckSignals(); });
  }
  using py::literals::operator""_a;
  return py::dict("mean"_a = summary.mean, "iqm"_a = summary.iqm,
                  "ci95"_a = py::make_tuple(summary.ci95[0], summary.ci95[1]),
                  "mean_length"_a = summary.mean_length,
                  "mean_stages_cleared"_a = summary.mean_stages_cleared,
                  "truncated_share"_a = summary.truncated_share);
}

std::optional<double> Normalise(py::handle given, const std::string& agent, double mean) {
  const MeanOf mean_of = [](const Schedule& schedule, const std::string& name) {
    return MeanScore(PlayAgent(schedule, name));
  };
  return MeasureScale(ReadSchedule(given), mean_of).Normalise(agent, mean);
}

// `open_checkpoint(path, game, options)` returns the game, the options and a policy.
int RunCommandLine(const std::vector<std::string>& words, const py::object& open_checkpoint) {
  return cli::Run(words,
                  [&](const std::string& path, const std::optional<std::string>& game,
                      const Options& options) -> cli::Entrant {
                    try {
                      const py::tuple opened = open_checkpoint(py::bytes(path), game, options);
                      return {opened[0].cast<std::string>(), opened[1].cast<Options>(),
                              PolicyFactory(opened[2])};
                    } catch (const py::error_already_set& error) {
                      const std::string message = py::str(error.value());
                      if (error.matches(py::module_::import("gridcade._native").attr("BadFile")))
                        throw BadFile(message);
                      if (error.matches(PyExc_ValueError)) throw std::invalid_argument(message);
                      throw std::runtime_error(message);
                    }
                  });
}

}  // namespace

void BindEvaluation(py::module_& module) {
  module.attr("EVALUATION_STEP_LIMIT") = kEvaluationStepLimit;
  module.def("episode_seed",
             [](py::handle seed, int64_t episode) { return EpisodeSeed(ReadSeed(seed), episode); });
  module.def("resolve", ResolveSchedule);
  module.def("play", Play);
  module.def("summarise", SummariseTable);
  module.def("normalise", Normalise);
  module.def("run_command_line", RunCommandLine);
  py::class_<cli::ProgressBar>(module, "ProgressBar")
      .def(py::init<std::string>())
      .def("update", &cli::ProgressBar::Update)
      .def("clear", &cli::ProgressBar::Clear);
}

}  // namespace gridcade::python
