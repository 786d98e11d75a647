#include "agents/evaluation.h"

#include <algorithm>
#include <stdexcept>

#include "envs/base/text.h"
#include "envs/buffers.h"

namespace gridcade {
namespace {

constexpr int64_t kDefaultNumEnvs = 256;

void RequireCount(const char* name, int64_t count, int64_t most) {
  if (count < 1 || count > most) {
    throw std::invalid_argument(Concat(name, " is ", count, "; it must be from 1 to ", most));
  }
}

// Hands each slot the next episode as soon as it is free.
class Run {
 public:
  Run(const Schedule& schedule, const PlayerFactory& make_player)
      : schedule_(schedule),
        engine_(schedule.game,
                std::min(schedule.num_envs.value_or(kDefaultNumEnvs), schedule.episodes),
                ForWholeEpisodes(schedule.options), schedule.make_painter),
        player_(make_player(engine_)),
        episodes_(schedule.episodes),
        playing_(engine_.num_envs(), kIdle),
        resets_{Seeds(engine_.num_envs()), std::vector<bool>(engine_.num_envs())} {}

  std::vector<Episode> Play(const Progress& progress) && {
    const Buffers buffers(engine_, Buffers::Obs::kLeftOut);
    std::vector<Action> actions(engine_.num_envs());
    const Poll poll = [&] {
      if (progress) progress(finished_);
    };
    while (finished_ < schedule_.episodes) {
      StartEpisodes();
      player_->Act(actions, poll);
      engine_.StepUnfinished(actions, buffers.outputs());
      CollectEpisodes();
    }
    return std::move(episodes_);
  }

 private:
  static constexpr int64_t kIdle = -1;

  void StartEpisodes() {
    if (started_ == schedule_.episodes || started_ - finished_ == engine_.num_envs()) return;
    for (int slot = 0; slot < engine_.num_envs(); ++slot) {
      resets_.mask[slot] = playing_[slot] == kIdle && started_ < schedule_.episodes;
      if (!resets_.mask[slot]) continue;
      const uint64_t seed = EpisodeSeed(schedule_.seed, schedule_.first_episode + started_);
      resets_.seeds[slot] = seed;
      player_->StartEpisode(slot, seed);
      playing_[slot] = started_++;
    }
    engine_.Reset(resets_);
  }

  void CollectEpisodes() {
    for (int slot = 0; slot < engine_.num_envs(); ++slot) {
      if (playing_[slot] == kIdle || !engine_.ended(slot)) continue;
      const Status& status = engine_.status(slot);
      episodes_[playing_[slot]] = {.seed = static_cast<int64_t>(*resets_.seeds[slot]),
                                   .score = status.score,
                                   .length = status.steps,
                                   .stages_cleared = status.stage - engine_.settings().start_stage,
                                   .truncated = !status.over()};
      playing_[slot] = kIdle;
      ++finished_;
    }
  }

  const Schedule& schedule_;
  Engine engine_;
  std::unique_ptr<Player> player_;
  std::vector<Episode> episodes_;
  std::vector<int64_t> playing_;  // By slot: an index into episodes_, or kIdle.
  ResetRequest resets_;
  int64_t started_ = 0;
  int64_t finished_ = 0;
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
  const Engine trial(schedule.game, 1, ForWholeEpisodes(schedule.options), schedule.make_painter);
  schedule.game = trial.game().name;
  schedule.options = trial.settings().options;
  schedule.options.erase("autoreset_mode");
  schedule.options.try_emplace("max_episode_steps", "none");
  return schedule;
}

std::vector<Episode> Evaluate(const Schedule& schedule, const PlayerFactory& make_player,
                              const Progress& progress) {
  return Run(Resolve(schedule), make_player).Play(progress);
}

}  // namespace gridcade
