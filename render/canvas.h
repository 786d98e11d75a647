// Draws on a grid of palette indices that the caller owns. Whatever falls outside is left out.
#pragma once

#include <span>

#include "render/geometry.h"
#include "render/palette.h"
#include "render/sprite.h"

namespace gridcade::render {

class Canvas {
 public:
  Canvas(Color* pixels, Size size)
      : pixels_(pixels), stride_(size.width), size_(size), clip_{0, 0, size.width, size.height} {}

  Rect bounds() const { return {0, 0, size_.width, size_.height}; }
  // A canvas on the same pixels, whose origin is the corner of `rect` and which ends where it does.
  Canvas Window(const Rect& rect) const;

  void Dot(Point at, Color color) {
    if (clip_.Has(at)) *PixelAt(at) = color;
  }
  void Clear(Color color) { Fill(bounds(), color); }
  void Fill(const Rect& rect, Color color);
  void FillRounded(const Rect& rect, int radius, Color color);
  void Disc(Point centre, int diameter, Color color);
  void Ring(Point centre, int diameter, int thickness, Color color);
  // Copies `source`, which holds the rows of `rect`.
  void Copy(const Rect& rect, std::span<const Color> source);
  void Draw(const Sprite& sprite, Point centre, const Pose& pose = {});

  // Calls `shade(at, pixel)` for each pixel of `rect`, which it may change.
  void Shade(const Rect& rect, const auto& shade) {
    const Rect seen = rect.Within(clip_);
    for (int y = seen.y; y < seen.bottom(); ++y) {
      for (int x = seen.x; x < seen.right(); ++x) shade(Point{x, y}, *PixelAt({x, y}));
    }
  }

 private:
  Color* PixelAt(Point at) const {
    return pixels_ + ((origin_.y + at.y) * stride_ + origin_.x + at.x);
  }

  Color* pixels_;
  int stride_;
  Point origin_;
  Size size_;
  Rect clip_;  // It is measured from the origin.
};

// Whether a pixel's centre lies in the circle that fills Rect::Around(centre, diameter, diameter).
constexpr bool InDisc(Point pixel, Point centre, int diameter) {
  const Point twice = (pixel - centre) * 2 + Point{1, 1} * (1 - diameter % 2);
  return twice.x * twice.x + twice.y * twice.y <= diameter * diameter;
}

}  // namespace gridcade::render
