// Gridcade's C++ interface. Link gridcade::gridcade; docs/cpp.md has an example.
#pragma once

#include "agents/agent.h"
#include "agents/evaluation.h"
#include "agents/replay.h"
#include "agents/statistics.h"
#include "envs/batch.h"
#include "envs/games.h"

#ifdef GRIDCADE_HAS_RENDERER
#include "render/renderer.h"
#endif
