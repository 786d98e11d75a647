// How much memory a run of either built-in learner takes.
#pragma once

#include "agents/learn/settings.h"
#include "envs/engine.h"

namespace gridcade::learn {

NetworkShape ShapeFor(const Description& spaces, const Settings& settings);

// Throws std::invalid_argument if the run would need over 8 GB, which also keeps its checkpoint
// small enough to be read. `model` has the run's games and options.
void RequireRoom(const Engine& model, const Settings& settings);

}  // namespace gridcade::learn
