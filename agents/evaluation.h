// Plays a fixed set of episodes. Each is seeded from (seed, its number) and played to its end, so
// the results depend on neither the batch size nor the threads.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "agents/player.h"

namespace gridcade {

inline constexpr int64_t kMaxEpisodes = 10'000'000;
inline constexpr int64_t kEvaluationStepLimit = 10'000;

struct Episode {
  int64_t seed = 0;
  int64_t score = 0;
  int64_t length = 0;
  int64_t stages_cleared = 0;
  int64_t truncated = 0;  // 1 if the step limit cut it off.
  int64_t level_id = kNoLevel;

  friend bool operator==(const Episode&, const Episode&) = default;
};

struct Schedule {
  std::string game;
  // Unless they are given, max_episode_steps is kEvaluationStepLimit, and any other team is played
  // by the game's default agent.
  Options options;
  int64_t episodes = 100;
  uint64_t seed = 0;
  int64_t first_episode = 0;        // Lets several machines share one evaluation.
  std::optional<int64_t> num_envs;  // Episodes in play at once.
  PainterFactory make_painter = nullptr;
  bool plays_every_seat = false;  // If so, there are no bots, whatever the options say.
};

// Gets the number of episodes that have ended, at least once a step. It stops the run by throwing.
using Progress = std::function<void(int64_t finished)>;

// Seeds run from 2^48 up to 2^49: far from those that people type, and exact as a double in JSON.
uint64_t EpisodeSeed(uint64_t seed, int64_t episode);

// Checks a schedule, and returns it with canonical options and the step limit filled in.
Schedule Resolve(Schedule schedule);

// Each episode's actions, as a replay has them.
using KeptActions = std::vector<std::vector<Action>>;
inline constexpr int64_t kMaxKeptActions = 100'000'000;

// `actions` may be null. It is left empty if there are more than kMaxKeptActions in all.
std::vector<Episode> Evaluate(const Schedule& schedule, const PlayerFactory& make_player,
                              const Progress& progress = {}, KeptActions* actions = nullptr);

}  // namespace gridcade
