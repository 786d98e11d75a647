// One environment as plain data, and the episode logic that every game shares: seeding, sticky
// actions, the step limit and the reward's form. Nothing here needs an engine, the heap or the
// operating system, so any host can step a slot in memory of its own.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "envs/base/platform.h"
#include "envs/core/game.h"

namespace gridcade {

inline constexpr int64_t kNoLevel = -1;

// What an episode draws from: `count` values, which are first, first + stride, ..., or else `list`.
struct Choices {
  int64_t first = 0;
  int64_t stride = 1;
  int64_t count = 1;
  const int64_t* list =
      nullptr;  // In rising order. A value that is there twice is twice as likely.

  constexpr int64_t At(int64_t index) const { return list ? list[index] : first + index * stride; }
  constexpr int64_t Draw(uint64_t bits) const { return At(count > 1 ? bits % count : 0); }

  constexpr std::optional<int64_t> IndexOf(int64_t value) const {
    if (!list && value < first) return std::nullopt;
    const int64_t index =
        list ? std::lower_bound(list, list + count, value) - list : (value - first) / stride;
    return index < count && At(index) == value ? std::optional(index) : std::nullopt;
  }
};

// The options that each episode draws, but for its level: these two, and then the game's own.
enum : uint8_t { kStartStageOption, kLivesOption, kFirstGameOption };
template <class T>
using ByOption = std::array<T, kFirstGameOption + kMaxGameOptions>;

// The options that the functions below apply.
struct EpisodeRules {
  int64_t max_episode_steps = INT64_MAX;
  bool sign_reward = false;
  bool episodic_life = false;
  Probability sticky_actions{0};
  Choices levels = {kNoLevel};
  ByOption<Choices> choices = {{{1}, {1}}};

  constexpr int64_t DrawLevel(uint64_t bits) const { return levels.Draw(bits); }
  constexpr int64_t DrawOption(size_t option, uint64_t bits) const {
    return choices[option].Draw(bits);
  }
};

// What one episode is given, in the place of what it would draw.
struct Picks {
  std::optional<int64_t> level_id;
  ByOption<std::optional<int32_t>> options;
};

// Calls a game's Reset.
template <AnyGame G>
struct GameSetup {
  constexpr void Start(const typename G::Config& config, int64_t /*level_id*/,
                       typename G::State& state) const {
    G::Reset(config, state);
  }
};

template <AnyGame G>
  requires GameWithLevels<G>
struct GameSetup<G> {
  typename G::Level level;  // The one to play when none is generated.

  constexpr void Start(const typename G::Config& config, int64_t level_id,
                       typename G::State& state) const {
    if (level_id == kNoLevel) return G::Reset(config, level, state);
    G::Reset(config, G::GenerateLevel(level_id), state);
  }
};

// An autoreset is pending exactly when the episode has ended, so it needs no flag.
template <AnyGame G>
struct Slot {
  using Values = std::array<int32_t, kFirstGameOption + G::kDescription.options.size()>;

  static constexpr Values Unknown() {
    Values values;
    values.fill(-1);
    return values;
  }

  Rng stream;  // Draws sticky actions, levels and the seeds of episodes.
  int64_t level_id = kNoLevel;
  Action last_action = 0;
  bool lost_life = false;  // With episodic_life, in the last step, until the game is carried on.
  // ByOption. They are -1 after a snapshot of release 0.1, which lacks them.
  Values started_with = Unknown();
  typename G::State state;

  void Fields(auto& field) {
    field("stream", stream);
    field("level_id", level_id, kNoLevel, INT64_MAX);
    field("last_action", last_action, 0, G::kDescription.num_actions() - 1);
    field.Added("slot.lost_life", lost_life);
    field.Added("slot.started_with", started_with);
    field("state", state);
  }
};

template <AnyGame G>
size_t StateOffset() {
  const Slot<G> slot{};
  return reinterpret_cast<const char*>(&slot.state) - reinterpret_cast<const char*>(&slot);
}

template <AnyGame G>
constexpr bool IsOutOfSteps(const EpisodeRules& rules, const Slot<G>& slot) {
  return slot.state.status.steps >= rules.max_episode_steps;
}

template <AnyGame G>
constexpr bool IsTerminated(const EpisodeRules& rules, const Slot<G>& slot) {
  return slot.state.status.over() | (slot.lost_life & rules.episodic_life);
}

template <AnyGame G>
constexpr bool HasEnded(const EpisodeRules& rules, const Slot<G>& slot) {
  return IsTerminated(rules, slot) || IsOutOfSteps(rules, slot);
}

// If only a life has ended, makes the next life the next episode and returns true.
template <AnyGame G>
constexpr bool CarryOn(const EpisodeRules& rules, Slot<G>& slot) {
  if (!IsTerminated(rules, slot) || slot.state.status.over() || IsOutOfSteps(rules, slot)) {
    return false;
  }
  slot.lost_life = false;
  return true;
}

// Starts the next game of the slot's stream; to seed it, set `slot.stream` first. `draws` is
// EpisodeRules and `setup` a GameSetup, or anything else with their functions.
template <AnyGame G>
GRIDCADE_NOINLINE void StartEpisode(const auto& draws, auto& setup, Slot<G>& slot,
                                    const Picks& picks = {}) {
  static_assert(std::is_trivially_copyable_v<Slot<G>>);
  const uint64_t seed = slot.stream.Next();
  // One draw decides everything, used or not, so picking what a seed would draw changes nothing.
  const uint64_t draw = slot.stream.Next();
  slot.level_id = picks.level_id.value_or(draws.DrawLevel(draw));
  auto& values = slot.started_with;
  for (size_t option = 0; option < values.size(); ++option) {
    const auto drawn = static_cast<int32_t>(draws.DrawOption(option, DeriveSeed(draw, option)));
    values[option] = picks.options[option].value_or(drawn);
  }
  slot.last_action = 0;
  slot.lost_life = false;
  slot.state = BlankState<typename G::State>(seed, values[kLivesOption], values[kStartStageOption]);
  constexpr auto kOptions = G::kDescription.options;
  const GameOptions own(kOptions, values.data() + kFirstGameOption);
  setup.Start(G::Configure(own), slot.level_id, slot.state);
}

// Takes one step in an episode that has not ended, and returns the reward.
template <AnyGame G>
GRIDCADE_INLINE float StepSlot(const EpisodeRules& rules, Slot<G>& slot, Action action) {
  if (!rules.sticky_actions.Draw(slot.stream)) slot.last_action = action;
  const int lives = slot.state.status.lives;
  const Points points = Advance<G>(slot.state, slot.last_action);
  slot.lost_life = rules.episodic_life & (slot.state.status.lives < lives);
  return static_cast<float>(rules.sign_reward ? points > 0 : points);
}

// Replaces every random draw to come.
template <AnyGame G>
constexpr void ReseedSlot(Slot<G>& slot, uint64_t seed) {
  slot.stream = Rng(seed);
  slot.state.rng = Rng(slot.stream.Next());
}

// With obs=objects, call it after every step and start, observed or not, so that rows don't depend
// on when observations are asked for.
template <AnyGame G>
GRIDCADE_NOINLINE void FollowObjects(const typename G::State& state, RowKeys& rows) {
  if constexpr (GameWithObjects<G>) {
    FocusFinder finder;
    G::Observe(state, finder);
    ObjectWriter writer(rows, G::FieldOf(state), finder.focus);
    G::ListObjects(state, writer);
    rows = writer.NextKeys();
  }
}

}  // namespace gridcade
