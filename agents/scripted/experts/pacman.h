// Pac-Man's expert. It maps how soon a ghost could be on each cell, keeps to moves that leave it
// ways out, and among those heads for the best prize. It saves energizers, waits beside one until
// the ghosts close in, and then hunts those that it has time to catch.
#pragma once

#include "agents/scripted/experts/stickiness.h"
#include "envs/pacman/pacman.h"

namespace gridcade::pacman {

Action Expert(const State& state, Stickiness stickiness = {});

}  // namespace gridcade::pacman
