// The built-in ways to choose one action, by the names that users type.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "envs/core/game.h"

namespace gridcade {

inline constexpr std::array<Named, 8> kAgents = {{
    {"random", "every action is equally likely"},
    {"noop", "always action 0"},
    {"constant:ACTION", "always that action, by name or number"},
    {"cycle:A,B,...", "those actions in turn"},
    {"expert[:epsilon=P]", "the game's scripted player; acts at random with chance P (0)"},
    {"planner[:budget=N]", "looks ahead on clones, for N simulated steps a decision (512)"},
    {"trained[:policy=PATH]", "the policy that ships with the game, or a run's"},
    {"search[:policy=PATH]", "looks ahead on clones, guided by that policy and its value"},
}};

struct Strategy {
  // `state` is the game's State. All chance comes from `rng`. Several threads call this at once.
  std::function<Action(const void* state, const Status& status, Rng& rng)> choose;
  int64_t nanoseconds;  // A rough cost of one choice.
};

// Whether `spec` starts with the name of one of kAgents, whatever its argument.
bool NamesAgent(std::string_view spec);

bool HasExpert(const Description& game);

// Throws std::invalid_argument, which says what is allowed. An expert allows for the chance
// `sticky_actions` that a step repeats the last action, and `trained` sees only a `view` other than
// 0.
Strategy ParseStrategy(std::string_view spec, const Description& game,
                       Probability sticky_actions = Probability(), int view = 0);

}  // namespace gridcade
