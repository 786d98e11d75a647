// What the scenes of the two shooting games share.
#pragma once

#include "envs/shmup/motion.h"
#include "render/canvas.h"
#include "render/moment.h"
#include "render/rgb_obs.h"
#include "render/terminal.h"

namespace gridcade::render {

constexpr Point PointOf(shmup::Pixel pixel) { return {pixel.x, pixel.y}; }

constexpr Point Locate(const shmup::Glide& glide, const Moment& moment) {
  return moment.Between(PointOf(glide.from), PointOf(glide.to));
}

// The centre of an event's cell, in pixels.
template <class Kind>
constexpr Point PlaceOf(const Event<Kind>& event) {
  return Point{event.x, event.y} * shmup::kCellPixels + Point{1, 1} * (shmup::kCellPixels / 2);
}

inline void DrawBullet(Canvas& canvas, Point at, int diameter, Color hue) {
  canvas.Disc(at, diameter, Deep(hue));
  canvas.Disc(at, diameter - 2, hue);
  canvas.Disc(at, diameter / 2 - 1, kWhite);
}

// In the terminal, a cell is two characters wide.
constexpr Size TextSizeOf(const FieldShape& field) { return {2 * field.width, field.height}; }
constexpr Point TextAt(shmup::Cell cell) { return {2 * cell.x, cell.y}; }
constexpr Point TextAt(shmup::Mover mover) {
  return {2 * mover.x / shmup::kCellUnits, mover.y / shmup::kCellUnits};
}

// An explosion in the terminal, by its age in steps.
template <class Kind>
void PrintExplosion(const Event<Kind>& event, const Status& status, Terminal& terminal) {
  const Point at = {2 * event.x, event.y};
  if (event.Age(status) == 0) terminal.Write(at, U"**", kYellow);
  if (event.Age(status) == 1) terminal.Write(at - Point{1, 0}, U"*..*", kOrange);
}

// Paints a dot for obs="rgb" in each cell that a mover will be in after one step and after two.
inline void PaintCourse(RgbObs& image, shmup::Mover mover, int cell_pixels, Ink ink) {
  for (const int steps : {1, 2}) {
    const shmup::Cell cell = mover.After(steps).cell();
    image.Dot(Point{cell.x, cell.y} * cell_pixels + Point{1, 1}, ink);
  }
}

}  // namespace gridcade::render
