#pragma once

#include <algorithm>

namespace gridcade::render {

struct Point {
  int x = 0;
  int y = 0;

  friend constexpr bool operator==(Point, Point) = default;
  friend constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Point operator*(Point a, int by) { return {a.x * by, a.y * by}; }
  friend constexpr Point operator/(Point a, int by) { return {a.x / by, a.y / by}; }
};

struct Size {
  int width = 0;
  int height = 0;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  static constexpr Rect Around(Point centre, int width, int height) {
    return {centre.x - width / 2, centre.y - height / 2, width, height};
  }

  constexpr int right() const { return x + width; }  // One past the last column.
  constexpr int bottom() const { return y + height; }
  constexpr Point corner() const { return {x, y}; }
  constexpr Point centre() const { return {x + width / 2, y + height / 2}; }
  constexpr bool empty() const { return width <= 0 || height <= 0; }
  constexpr bool Has(Point at) const {
    return at.x >= x && at.x < right() && at.y >= y && at.y < bottom();
  }

  constexpr Rect Moved(Point by) const { return {x + by.x, y + by.y, width, height}; }
  constexpr Rect Grown(int by) const { return {x - by, y - by, width + 2 * by, height + 2 * by}; }
  constexpr Rect Within(const Rect& other) const {
    const Point from = {std::max(x, other.x), std::max(y, other.y)};
    return {from.x, from.y, std::min(right(), other.right()) - from.x,
            std::min(bottom(), other.bottom()) - from.y};
  }
};

}  // namespace gridcade::render
