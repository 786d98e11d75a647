// What a user's name for an agent means, on the command line and in Python alike.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "envs/core/options.h"

namespace gridcade {

inline constexpr Named kFunctionAgent = {"python:MODULE.FUNCTION",
                                         "a policy of your own, f(obs) or f(obs, episode_start)"};

// Whether it is written as kFunctionAgent is.
inline bool NamesFunction(std::string_view agent) { return agent.starts_with("python:"); }

// Any agent's name may have ":epsilon=P" in it. Gives the rest, and that part or else nothing.
std::pair<std::string, std::string> SplitEpsilon(std::string_view agent);

// False for a built-in agent or a function, whatever files there are, and true for a path that
// exists. Throws BadFile for one that doesn't, and std::invalid_argument for text that is no path.
bool NamesCheckpoint(const std::string& name);

// What its actions depend on: "observation", "nothing", or "state", of which nothing is hidden.
std::string_view WhatAgentSees(std::string_view agent);

// Whether it knows more than these canonical options, or a game of several players, let a player
// see.
bool SeesWhatIsHidden(std::string_view agent, std::string_view game, const Options& options);

// The agent that plays when none is named: the expert, or the planner in a game without one.
std::string_view DefaultAgent(const GameTable& game);

}  // namespace gridcade
