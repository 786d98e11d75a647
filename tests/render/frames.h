// Draws states without an engine, and looks at the result.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "render/font.h"
#include "render/scene_table.h"
#include "tests/support/states.h"

namespace gridcade::render {

struct Frame {
  Size size;
  std::vector<Color> pixels;

  explicit Frame(Size of, Color color = kBlack) : size(of), pixels(of.width * of.height, color) {}

  Rect bounds() const { return {0, 0, size.width, size.height}; }
  Canvas canvas() { return {pixels.data(), size}; }
  Color At(Point at) const { return pixels.at(at.y * size.width + at.x); }

  std::vector<Color> Cut(const Rect& rect) const {
    std::vector<Color> part;
    for (int y = rect.y; y < rect.bottom(); ++y) {
      for (int x = rect.x; x < rect.right(); ++x) part.push_back(At({x, y}));
    }
    return part;
  }
  int Count(const Rect& rect, Color color) const {
    return static_cast<int>(std::ranges::count(Cut(rect), color));
  }

  // The smallest rectangle around the pixels of a colour within `rect`. Empty if there are none.
  Rect Find(const Rect& rect, Color color) const {
    Point low = {size.width, size.height};
    Point high = {-1, -1};
    for (int y = rect.y; y < rect.bottom(); ++y) {
      for (int x = rect.x; x < rect.right(); ++x) {
        if (At({x, y}) != color) continue;
        low = {std::min(low.x, x), std::min(low.y, y)};
        high = {std::max(high.x, x), std::max(high.y, y)};
      }
    }
    return {low.x, low.y, high.x + 1 - low.x, high.y + 1 - low.y};
  }

  // Whether writing the text here would change nothing.
  bool Says(std::string_view text, Point at, const TextStyle& style) const {
    Frame written = *this;
    Canvas over = written.canvas();
    Write(over, text, at, style);
    return written.pixels == pixels;
  }
};

inline Frame FrameOf(const SceneTable& scene, const void* state, const Status& status, int frame) {
  Frame result(scene.frame_size(TableOf(scene.description).field_of(state)));
  Canvas canvas = result.canvas();
  scene.draw(state, Moment(status, frame, scene.timing.frames_per_step), canvas);
  return result;
}

template <class G>
Frame FrameOf(const typename G::State& state, int frame = Scene<G>::kTiming.frames_per_step - 1) {
  return FrameOf(SceneOf(G::kDescription), &state, state.status, frame);
}

}  // namespace gridcade::render
