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

  std::vector<Episode> episodes;
};

}  // namespace

uint64_t EpisodeSeed(uint64_t seed, int64_t episode) {
  constexpr uint64_t kDomain = uint64_t{1} << 48;
  return kDomain + (DeriveSeed(seed, kDomain) + episode) % kDomain;
}

Schedule Resolve(Schedule schedule) {
  RequireCount("episodes", schedule.episodes, kMaxEpisodes);
  RequireCount("num_envs", schedule.num_envs.value_or(1), kMaxEnvs);
  schedule.options.try_emplace("max_episode_steps", Concat(kEvaluationStepLimit));
  schedule.game = FindGame(schedule.game).name;
  const Engine trial(schedule.game, 1, ForWholeEpisodes(schedule.options), schedule.make_painter);
  schedule.options = trial.settings().options;
  schedule.options.erase("autoreset_mode");
  schedule.options.try_emplace("max_episode_steps", "none");
  return schedule;
}

std::vector<Episode> Evaluate(const Schedule& schedule, const PlayerFactory& make_player,
                              const Progress& progress) {
  Results results;
  Runner runner(schedule, make_player, results);
  results.episodes.resize(schedule.episodes);
  runner.Run(progress);
  return std::move(results.episodes);
}

}  // namespace gridcade
