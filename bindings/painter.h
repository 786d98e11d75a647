// What draws obs="rgb", in a build that has the renderer.
#pragma once

#include "envs/obs/painter.h"

#ifdef GRIDCADE_HAS_RENDERER
#include "render/renderer.h"
#endif

namespace gridcade {

#ifdef GRIDCADE_HAS_RENDERER
inline constexpr PainterFactory kPainterIfBuilt = MakePainter;
#else
inline constexpr PainterFactory kPainterIfBuilt = nullptr;
#endif

}  // namespace gridcade
