#include "agents/evaluation.h"

#include <stdexcept>

#include "agents/eval/runner.h"
#include "envs/base/text.h"

namespace gridcade {
namespace {

void RequireCount(const char* name, int64_t count, int64_t most) {
  if (count < 1 || count > most) {
    throw std::invalid_argument(Concat(name, " is ", count, "; it must be from 1 to ", most));
  }
}

struct Results final : Sink {
  void End(int64_t episode, const Episode& result) override { episodes[episode] = result; }

  void Step(int64_t episode, const Transition& step) override {
    if (actions.empty()) return;
    for (const Action action : step.played) actions[episode].push_back(action);
    room -= std::ssize(step.played);
    if (room < 0) actions = KeptActions();
  }

  std::vector<Episode> episodes;
  KeptActions actions;
  int64_t room = kMaxKeptActions;
};

}  // namespace

uint64_t EpisodeSeed(uint64_t seed, int64_t episode) {
  constexpr uint64_t kDomain = uint64_t{1} << 48;
  return kDomain + (DeriveSeed(seed, kDomain) + episode) % kDomain;
}

Schedule Resolve(Schedule schedule) {
  RequireCount("episodes", schedule.episodes, kMaxEpisodes);
  RequireCount("num_envs", schedule.num_envs.value_or(1), kMaxEnvs);
  const GameTable& game = FindGame(schedule.game);
  const Options defaults =
      WithOpponent(game, {{"max_episode_steps", Concat(kEvaluationStepLimit)}});
  Options options = ForWholeEpisodes(WithFixedOptions(game, schedule.options));
  options.insert(defaults.begin(), defaults.end());
  if (schedule.plays_every_seat) options = WithoutBots(options);
  const Engine trial(game.name, RowsOfMatch(game, options), options, schedule.make_painter);
  schedule.game = game.name;
  schedule.options = trial.settings().options;
  schedule.options.erase("autoreset_mode");
  // Canonical options leave out what is none, and resolving them again must not fill that in.
  for (const auto& option : defaults) schedule.options.try_emplace(option.first, "none");
  return schedule;
}

std::vector<Episode> Evaluate(const Schedule& schedule, const PlayerFactory& make_player,
                              const Progress& progress, KeptActions* actions) {
  Results results;
  Runner runner(schedule, make_player, results);
  results.episodes.resize(schedule.episodes);
  if (actions) results.actions.resize(schedule.episodes);
  runner.Run(progress);
  if (actions) *actions = std::move(results.actions);
  return std::move(results.episodes);
}

}  // namespace gridcade
