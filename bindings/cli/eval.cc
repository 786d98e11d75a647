// gridcade eval
#include <algorithm>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <tuple>

#include "agents/agent.h"
#include "bindings/cli/command.h"
#include "bindings/cli/progress.h"
#include "bindings/cli/results.h"
#include "bindings/painter.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

// Splits at commas, but for those between the actions of a cycle and those in a file's name.
std::vector<std::string> AgentsIn(const Arguments& arguments) {
  const auto is_path = [](std::string_view text) {
    std::error_code error;
    return std::filesystem::exists(text, error);
  };
  std::vector<std::string> agents;
  for (const std::string& list : arguments.All("agent")) {
    bool in_cycle = false;
    for (const auto part : is_path(list) ? std::vector<std::string_view>{list} : Split(list, ',')) {
      // "noop" is an agent and an action. After a cycle it is the action.
      if (in_cycle && (part == "noop" || !(NamesAgent(part) || is_path(part)))) {
        agents.back() += Concat(',', part);
      } else {
        agents.emplace_back(part);
        in_cycle = part.starts_with("cycle:");
      }
    }
  }
  if (agents.empty()) agents.emplace_back("random");
  return agents;
}

struct Row {
  std::string agent;
  Schedule schedule;
  PlayerFactory make_player;
};

// The rows of one game. A checkpoint brings the options that it was trained with, and then the
// scripted agents play with those too, so that the rows can be compared.
void AddRows(const Arguments& arguments, const std::string& game, std::vector<Row>& rows) {
  Schedule schedule{.game = game,
                    .episodes = arguments.Int("episodes", 1, kMaxEpisodes).value_or(100),
                    .seed = arguments.Seed().value_or(0),
                    .num_envs = arguments.Int("num-envs", 1, kMaxEnvs),
                    .make_painter = kPainterIfBuilt};
  const size_t first = rows.size();
  std::optional<Options> trained;
  for (const std::string& agent : AgentsIn(arguments)) {
    const Entrant entrant = arguments.Enter(agent, game);
    schedule.options = entrant.options;
    rows.push_back({agent, schedule, entrant.make_player});
    if (NamesAgent(agent)) continue;
    const Options own = Resolve(schedule).options;
    if (trained && PlayOptions(*trained) != PlayOptions(own)) {
      throw std::invalid_argument(
          "the checkpoints were trained with different options; choose with --set, or score each "
          "on its own");
    }
    trained = own;
  }
  for (Row& row : std::span(rows).subspan(first)) {
    if (trained && NamesAgent(row.agent)) row.schedule.options = *trained;
    row.schedule = Resolve(row.schedule);
  }
}

// Checks every row before any is played. A checkpoint brings its own game if none is named.
std::vector<Row> RowsFor(const Arguments& arguments) {
  const std::vector<std::string> agents = AgentsIn(arguments);
  std::vector<std::string> games = arguments.Games();
  const auto checkpoint = std::find_if_not(agents.begin(), agents.end(), NamesAgent);
  if (arguments.words.empty() && checkpoint != agents.end()) {
    games = {arguments.Enter(*checkpoint, std::nullopt).game};
  }
  std::vector<Row> rows;
  for (const std::string& game : games) AddRows(arguments, game, rows);
  return rows;
}

std::vector<Episode> PlayWithProgress(const Row& row) {
  ProgressBar bar(Concat(row.schedule.game, ' ', row.agent));
  return Evaluate(row.schedule, row.make_player, [&](int64_t finished) {
    bar.Update(static_cast<double>(finished) / static_cast<double>(row.schedule.episodes));
  });
}

// Takes the scale's episodes from the table where it has them, and plays the rest once.
void Normalise(std::vector<Result>& results) {
  // A table of random alone needs the expert only to see whether it is better at all.
  constexpr int64_t kEpisodesToCompare = 10;
  const bool only_random = std::all_of(results.begin(), results.end(), [](const Result& result) {
    return result.agent == "random";
  });
  const auto key = [](const Schedule& schedule, const std::string& agent) {
    return std::tuple(schedule.game, PlayOptions(schedule.options), agent);
  };
  std::map<std::tuple<std::string, Options, std::string>, std::vector<Episode>> played;
  const MeanOf mean_of = [&](const Schedule& schedule, const std::string& agent) {
    for (const Result& result : results) {
      if (key(result.schedule, result.agent) != key(schedule, agent)) continue;
      return MeanScore(std::span(result.episodes).first(schedule.episodes));
    }
    std::vector<Episode>& episodes = played[key(schedule, agent)];
    if (episodes.empty()) episodes = PlayWithProgress({agent, schedule, AgentNamed(agent)});
    return MeanScore(episodes);
  };
  for (Result& result : results) {
    Schedule schedule = result.schedule;
    if (only_random) schedule.episodes = std::min(schedule.episodes, kEpisodesToCompare);
    result.normalised =
        MeasureScale(schedule, mean_of).Normalise(result.agent, result.summary.mean);
  }
}

void Eval(const Arguments& arguments) {
  if (arguments.Has("json") && arguments.Has("csv")) {
    throw std::invalid_argument("give --json or --csv, not both");
  }
  std::vector<Result> results;
  for (const Row& row : RowsFor(arguments)) {
    results.push_back({row.schedule, row.agent, PlayWithProgress(row)});
  }
  if (arguments.Has("csv")) return PrintCsv(results);
  for (Result& result : results) result.summary = Summarise(result.episodes);
  Normalise(results);
  (arguments.Has("json") ? PrintJson : PrintTable)(results);
}

}  // namespace

Command EvalCommand() {
  return {
      "eval",
      "[GAME...]",
      "Score agents on a fixed set of episodes",
      {{"agent", "AGENT,...", "Scripted agents or checkpoints; may be repeated (default: random)"},
       {"episodes", "N", "Episodes for each game and agent (default: 100)"},
       {"seed", "S", "Chooses the set of episodes (default: 0)"},
       {"num-envs", "N", "Episodes in play at once; never changes a score (default: 256)"},
       kThreadsFlag,
       kSetFlag,
       kJsonFlag,
       {"csv", "", "Print CSV, one row an episode"}},
      Eval};
}

}  // namespace gridcade::cli
