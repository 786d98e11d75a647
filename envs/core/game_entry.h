// A game's entry in the registry. The build compiles this once for each game, in one unit with the
// file that has the game's Step, so that the compiler can inline that into the batch's loop.
#pragma once

#include <memory>
#include <vector>

#include "envs/base/text.h"
#include "envs/core/game_slots.h"
#include "envs/core/registry.h"

namespace gridcade {

template <AnyGame G>
GameEntry EntryFor() {
  static_assert(G::kDescription.num_channels() <= kMaxChannels);
  static_assert(G::kDescription.gauges.size() <= kMaxGauges);
  static_assert(G::kDescription.num_actions() <= kMaxActions);
  static_assert(G::kDescription.options.size() <= kMaxGameOptions);
  static_assert(G::kDescription.events.size() <= kMaxGameEvents);
  GameEntry entry{
      G::kDescription,
      [](const EnvSettings& settings, PainterFactory painter) -> std::unique_ptr<Slots> {
        return std::make_unique<GameSlots<G>>(settings, painter);
      }};
  if constexpr (GameWithLevels<G>) {
    entry.level_text = [](uint64_t number) { return G::FormatLevel(G::GenerateLevel(number)); };
  }
  if constexpr (GameWithLevelFiles<G>) {
    entry.reread_level = [](std::string_view text) { return G::FormatLevel(G::ParseLevel(text)); };
    entry.built_in_level = G::BuiltInLevel();
  }
  entry.name = G::kDescription.name;
  return entry;
}

template <AnyGame G>
void AddEntries(std::vector<GameEntry>& entries) {
  if constexpr (requires { typename G::Previous; }) {
    AddEntries<typename G::Previous>(entries);
    entries.back().name += Concat("-v", entries.back().description.rules_version);
  }
  entries.push_back(EntryFor<G>());
}

}  // namespace gridcade
