// Makes and looks at a game's states without an engine, for tests of rules.
#pragma once

#include <cstdint>
#include <string_view>

#include "envs/core/game.h"

namespace gridcade::testing {

// The first state of an episode. `level` is the text of a level file, or empty for the built-in.
template <AnyGame G>
typename G::State Start(uint64_t seed = 0, GameOptions options = {}, std::string_view level = {}) {
  for (const IntOption& option : G::kDescription.options) {
    options.try_emplace(option.name, option.fallback);
  }
  options.try_emplace("lives", G::kDescription.default_lives);
  options.try_emplace("start_stage", 1);
  auto state = BlankState<typename G::State>(seed, options["lives"], options["start_stage"]);
  if constexpr (GameWithLevels<G>) {
    G::Reset(G::Configure(options), G::ParseLevel(level.empty() ? G::BuiltInLevel() : level),
             state);
  } else {
    G::Reset(G::Configure(options), state);
  }
  return state;
}

template <AnyGame G>
BitPlanes Look(const typename G::State& state) {
  BitPlanes bits(G::kDescription, G::FieldOf(state));
  G::Observe(state, bits);
  bits.DrawGauges();
  return bits;
}

}  // namespace gridcade::testing
