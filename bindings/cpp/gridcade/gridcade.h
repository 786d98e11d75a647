// Gridcade's C++ interface. Link gridcade::gridcade; docs/cpp.md has an example.
#pragma once

#include "agents/agent.h"
#include "agents/eval/statistics.h"
#include "agents/evaluation.h"
#include "agents/replay.h"
#include "envs/batch.h"
#include "envs/core/registry.h"

#ifdef GRIDCADE_HAS_RENDERER
#include "render/renderer.h"
#endif

namespace gridcade {
// This header stands for a whole program's setup, so its users need not make the call.
inline const bool kOffersBots = (OfferBots(), true);
}  // namespace gridcade
