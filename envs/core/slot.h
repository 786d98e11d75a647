// One environment as plain data, and the episode logic that every game shares: seeding, sticky
// actions, the step limit and the reward's form. Nothing here needs an engine, the heap or the
// operating system, so any host can step a slot in memory of its own.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "envs/base/platform.h"
#include "envs/core/game.h"

namespace gridcade {

inline constexpr int64_t kNoLevel = -1;

// What an episode draws from: `count` values, which are first, first + stride, ..., or else `list`.
struct Choices {
  int64_t first = 0;
  int64_t stride = 1;
  int64_t count = 1;
  const int64_t* list = nullptr;  // It is sorted. A value that is there twice is twice as likely.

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

// The options that every step applies.
struct StepOptions {
  int64_t max_episode_steps = INT64_MAX;
  bool sign_reward = false;
  bool shaped_reward = false;
  bool episodic_life = false;
  Probability sticky_actions{0};
};

// What each episode draws its level and its options from.
struct EpisodeDraws {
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

// An autoreset is pending exactly when the episode has ended, so it needs no flag.
struct SlotHeader {
  Rng stream;  // Draws sticky actions, levels and the seeds of episodes.
  int64_t level_id = kNoLevel;
  Action last_action = 0;
  bool lost_life = false;  // With episodic_life, a lost life sets it until the game is carried on.
};

// The parts of a slot of any game.
struct SlotRef {
  SlotHeader& header;
  std::span<int32_t> started_with;  // ByOption. They are -1 after a snapshot of release 0.1.
  void* state;
  Status& status;  // These two are in the state.
  Rng& rng;
};

template <AnyGame G>
struct Slot : SlotHeader {
  std::array<int32_t, kFirstGameOption + G::kDescription.options.size()> started_with{};
  typename G::State state;

  constexpr operator SlotRef() { return {*this, started_with, &state, state.status, state.rng}; }
};

constexpr bool IsOutOfSteps(const StepOptions& options, const SlotRef& slot) {
  return slot.status.steps >= options.max_episode_steps;
}

constexpr bool IsTerminated(const StepOptions& options, const SlotRef& slot) {
  return slot.status.over() | (slot.header.lost_life & options.episodic_life);
}

constexpr bool HasEnded(const StepOptions& options, const SlotRef& slot) {
  return IsTerminated(options, slot) || IsOutOfSteps(options, slot);
}

// If only a life has ended, makes the next life the next episode and returns true.
constexpr bool CarryOn(const StepOptions& options, const SlotRef& slot) {
  if (!IsTerminated(options, slot) || slot.status.over() || IsOutOfSteps(options, slot)) {
    return false;
  }
  slot.header.lost_life = false;
  return true;
}

// Whether the slot's present observation is blank. It takes nothing from either generator, and
// depends only on what a snapshot holds.
constexpr bool Flickers(Probability flicker, const SlotRef& slot) {
  Rng own(DeriveSeed(Rng(slot.header.stream).Next(), slot.status.steps));
  return flicker.Draw(own);
}

// Replaces every random draw to come.
constexpr void ReseedSlot(const SlotRef& slot, uint64_t seed) {
  slot.header.stream = Rng(seed);
  slot.rng = Rng(slot.header.stream.Next());
}

// Draws the level and the options of the next game in the slot's stream, and returns its seed for
// StartSlot. `draws` is EpisodeDraws, or anything else with its functions.
constexpr uint64_t DrawEpisode(const auto& draws, const SlotRef& slot, const Picks& picks = {}) {
  SlotHeader& header = slot.header;
  const uint64_t seed = header.stream.Next();
  // One draw decides everything, used or not, so picking what a seed would draw changes nothing.
  const uint64_t draw = header.stream.Next();
  header.level_id = picks.level_id.value_or(draws.DrawLevel(draw));
  for (size_t option = 0; option < slot.started_with.size(); ++option) {
    const auto drawn = static_cast<int32_t>(draws.DrawOption(option, DeriveSeed(draw, option)));
    slot.started_with[option] = picks.options[option].value_or(drawn);
  }
  header.last_action = 0;
  header.lost_life = false;
  return seed;
}

// `level` is the game's Level. If it is null, the one that was drawn is generated.
template <AnyGame G>
void StartSlot(Slot<G>& slot, uint64_t seed, [[maybe_unused]] const void* level) {
  const auto& values = slot.started_with;
  slot.state = BlankState<typename G::State>(seed, values[kLivesOption], values[kStartStageOption]);
  constexpr auto kOptions = G::kDescription.options;
  const auto config = G::Configure(GameOptions(kOptions, values.data() + kFirstGameOption));
  if constexpr (GameWithLevels<G>) {
    if (level) return G::Reset(config, *static_cast<const typename G::Level*>(level), slot.state);
    G::Reset(config, G::GenerateLevel(slot.level_id), slot.state);
  } else {
    G::Reset(config, slot.state);
  }
}

// Takes one step in an episode that has not ended, and returns the reward.
template <AnyGame G>
GRIDCADE_INLINE float StepSlot(const StepOptions& options, Slot<G>& slot, Action action) {
  if (!options.sticky_actions.Draw(slot.stream)) slot.last_action = action;
  const int lives = slot.state.status.lives;
  const Points points = Advance<G>(slot.state, slot.last_action);
  slot.lost_life = options.episodic_life & (slot.state.status.lives < lives);
  return static_cast<float>(options.sign_reward ? points > 0 : points);
}

// Takes one step in a game of several players, with an action and a reward for each.
template <AnyGame G>
void StepMatch(const StepOptions& options, Slot<G>& slot, const Action* given, float* rewards) {
  constexpr int kPlayers = G::kDescription.num_players();
  const auto potential = [&]([[maybe_unused]] int seat) {
    if constexpr (GameWithPotential<G>) {
      if (options.shaped_reward && !slot.state.status.over()) return G::Potential(slot.state, seat);
    }
    return 0;
  };
  std::array actions = slot.state.seats.actions;
  std::array<int, kPlayers> before;
  for (int seat = 0; seat < kPlayers; ++seat) {
    if (!options.sticky_actions.Draw(slot.stream)) actions[seat] = given[seat];
    before[seat] = potential(seat);
  }
  const std::array points = AdvanceAll<G>(slot.state, actions);
  for (int seat = 0; seat < kPlayers; ++seat) {
    const Points own = options.sign_reward ? std::clamp(points[seat], -1, 1) : points[seat];
    rewards[seat] = static_cast<float>(own) +
                    static_cast<float>(potential(seat) - before[seat]) / kPotentialParts;
  }
}

}  // namespace gridcade
