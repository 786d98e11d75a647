// Draws any game from its planes: a colour for each channel, and later channels smaller and on top,
// so that those which share a cell all show.
#pragma once

#include "envs/obs/bit_planes.h"
#include "render/canvas.h"
#include "render/moment.h"
#include "render/rgb_obs.h"
#include "render/terminal.h"

namespace gridcade::render {

Size PlanesFrameSize(const FieldShape& field);
void DrawPlanes(const BitPlanes& bits, const Status& status, Canvas& canvas);
Terminal PrintPlanes(const BitPlanes& bits);
void PaintPlanes(const BitPlanes& bits, RgbObs& image);

template <AnyGame G>
struct PlanesScene {
  using State = typename G::State;

  static constexpr Timing kTiming = {
      .frames_per_step = 1, .steps_per_second = 10, .frames_after_end = 0};

  static Size FrameSize(const FieldShape& field) { return PlanesFrameSize(field); }
  static void Draw(const State& state, const Moment& /*moment*/, Canvas& canvas) {
    DrawPlanes(PlanesOf(state), state.status, canvas);
  }
  static Terminal Print(const State& state) { return PrintPlanes(PlanesOf(state)); }
  static Size RgbObsSize(const FieldShape& field) { return StampedSize(field); }
  static void Paint(const State& state, RgbObs& image) { PaintPlanes(PlanesOf(state), image); }

 private:
  static BitPlanes PlanesOf(const State& state) {
    BitPlanes bits(G::kDescription, G::FieldOf(state));
    G::Observe(state, bits);
    return bits;
  }
};

}  // namespace gridcade::render
