// Gridcade's C++ interface. Link gridcade::gridcade; docs/cpp.md has an example.
#pragma once

#include "agents/agent.h"
#include "agents/evaluation.h"
#include "envs/batch.h"
#include "envs/games.h"
