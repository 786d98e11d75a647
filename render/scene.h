// A scene is all that the renderer knows about one game. To give a game its own, specialise Scene
// in render/scenes/<game>.h, with these static members:
//
//   kTiming                          a Timing
//   FrameSize(field)                 pixels, both even
//   Draw(state, moment, canvas)      every pixel of a frame, but for the game-over screen
//   Print(state)                     the field as a Terminal
//   RgbObsSize(field)                pixels of the field in obs="rgb"
//   Paint(state, image)              the field in obs="rgb", without allocating
//
// Each must be safe for any state that passes the game's Check.
#pragma once

#include <concepts>

#include "render/planes_scene.h"

namespace gridcade::render {

template <AnyGame G>
struct Scene : PlanesScene<G> {};

// A later rules version looks like the one before, as long as it has the same State.
template <AnyGame G>
  requires std::same_as<typename G::State, typename G::Previous::State>
struct Scene<G> : Scene<typename G::Previous> {};

}  // namespace gridcade::render
