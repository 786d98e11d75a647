// Draws any game from its planes: a colour for each channel, and later channels smaller and on top,
// so that those which share a cell all show.
#pragma once

#include "envs/core/picture.h"
#include "render/canvas.h"
#include "render/moment.h"
#include "render/terminal.h"
#include "render/thumbnail.h"

namespace gridcade::render {

Size PlanesFrameSize(const Field& field);
void DrawPlanes(const Picture& picture, const Status& status, Canvas& canvas);
Terminal PrintPlanes(const Picture& picture);
void PaintPlanes(const Picture& picture, Thumbnail& thumbnail);

template <AnyGame G>
struct PlanesScene {
  using State = typename G::State;

  static constexpr Timing kTiming = {
      .frames_per_step = 1, .steps_per_second = 10, .frames_after_end = 0};

  static Size FrameSize(const Field& field) { return PlanesFrameSize(field); }
  static void Draw(const State& state, const Moment& /*moment*/, Canvas& canvas) {
    DrawPlanes(PictureOf(state), state.status, canvas);
  }
  static Terminal Print(const State& state) { return PrintPlanes(PictureOf(state)); }
  static Size ThumbnailSize(const Field& field) {
    return {field.width * kStampSide, field.height * kStampSide};
  }
  static void Paint(const State& state, Thumbnail& thumbnail) {
    PaintPlanes(PictureOf(state), thumbnail);
  }

 private:
  static Picture PictureOf(const State& state) {
    Picture picture(G::kDescription, G::FieldOf(state));
    G::Observe(state, picture);
    return picture;
  }
};

}  // namespace gridcade::render
