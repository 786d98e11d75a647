// One environment as plain data, and the episode logic that every game shares: seeding, sticky
// actions, the step limit and the reward's form. Nothing here needs an engine, the heap or the
// operating system, so any host can step a slot in memory of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "envs/base/platform.h"
#include "envs/core/game.h"

namespace gridcade {

inline constexpr int64_t kNoLevel = -1;

// The level numbers first, first + stride, ...: `count` of them.
struct LevelRange {
  int64_t first = 0;
  int64_t stride = 1;
  int64_t count = 0;

  constexpr int64_t At(int64_t index) const { return first + index * stride; }
  constexpr bool Has(int64_t number) const {
    return number >= first && (number - first) % stride == 0 && (number - first) / stride < count;
  }
};

// The options that the functions below apply.
struct EpisodeRules {
  int64_t max_episode_steps = INT64_MAX;
  bool sign_reward = false;
  Probability sticky_actions{0};
  int lives = 1;
  int start_stage = 1;
  LevelRange levels;  // Empty unless levels are generated.
};

// What a game's Reset needs: its own options, and the level to play when none is generated.
template <AnyGame G>
struct GameSetup {
  typename G::Config config;

  void Start(int64_t /*level_id*/, typename G::State& state) const { G::Reset(config, state); }
};

template <AnyGame G>
  requires GameWithLevels<G>
struct GameSetup<G> {
  typename G::Config config;
  typename G::Level level;

  void Start(int64_t level_id, typename G::State& state) const {
    if (level_id == kNoLevel) return G::Reset(config, level, state);
    G::Reset(config, G::GenerateLevel(level_id), state);
  }
};

// An autoreset is pending exactly when the episode has ended, so it needs no flag.
template <AnyGame G>
struct Slot {
  Rng stream;  // Draws sticky actions, levels and the seeds of episodes.
  int64_t level_id = kNoLevel;
  Action last_action = 0;
  typename G::State state;

  void Fields(auto& field) {
    field("stream", stream);
    field("level_id", level_id, kNoLevel, INT64_MAX);
    field("last_action", last_action, 0, G::kDescription.num_actions() - 1);
    field("state", state);
  }
};

template <AnyGame G>
constexpr bool IsOutOfSteps(const EpisodeRules& rules, const Slot<G>& slot) {
  return slot.state.status.steps >= rules.max_episode_steps;
}

template <AnyGame G>
constexpr bool HasEnded(const EpisodeRules& rules, const Slot<G>& slot) {
  return slot.state.status.over() || IsOutOfSteps(rules, slot);
}

// Starts the next episode of the slot's stream; to seed it, set `slot.stream` first. `setup` is a
// GameSetup, or anything else with its Start. Without a `level_id`, one is drawn.
template <AnyGame G>
GRIDCADE_NOINLINE void StartEpisode(const EpisodeRules& rules, auto& setup, Slot<G>& slot,
                                    std::optional<int64_t> level_id = {}) {
  static_assert(std::is_trivially_copyable_v<Slot<G>>);
  slot.state = BlankState<typename G::State>(slot.stream.Next(), rules.lives, rules.start_stage);
  slot.last_action = 0;
  // Drawn even if it isn't used, so that naming the level that a seed draws changes nothing.
  const uint64_t draw = slot.stream.Next();
  const LevelRange& range = rules.levels;
  slot.level_id = level_id.value_or(range.count > 0 ? range.At(draw % range.count) : kNoLevel);
  setup.Start(slot.level_id, slot.state);
}

// Takes one step in an episode that has not ended, and returns the reward.
template <AnyGame G>
GRIDCADE_INLINE float StepSlot(const EpisodeRules& rules, Slot<G>& slot, Action action) {
  if (!rules.sticky_actions.Draw(slot.stream)) slot.last_action = action;
  const Points points = Advance<G>(slot.state, slot.last_action);
  return static_cast<float>(rules.sign_reward ? points > 0 : points);
}

// Replaces every random draw to come.
template <AnyGame G>
void ReseedSlot(Slot<G>& slot, uint64_t seed) {
  slot.stream = Rng(seed);
  slot.state.rng = Rng(slot.stream.Next());
}

}  // namespace gridcade
