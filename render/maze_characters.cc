#include "render/maze_characters.h"

#include <cstdlib>

namespace gridcade::render {
namespace {

// Its eyes are drawn over it, and its skirt has two pictures.
constexpr Sprite kGhost(R"(
....33333....
..334433333..
.33433333333.
.34333333333.
3333333333332
3333333333332
3333333333332
3333333333332
3333333333332
3333333333332
3333333333332
33.333.333.32
3...33.33...2)");

constexpr Sprite kGhostWaving(R"(
....33333....
..334433333..
.33433333333.
.34333333333.
3333333333332
3333333333332
3333333333332
3333333333332
3333333333332
3333333333332
3333333333332
3333.333.3332
.33...3...32.)");

constexpr Sprite kEyes(R"(
WWWW.WWWW
WWWW.WWWW
WWWW.WWWW
WWWW.WWWW)");

constexpr Sprite kPupils(R"(
bb...bb
bb...bb)");

constexpr Sprite kScaredFace(R"(
..33.33..
..33.33..
.........
.3.3.3.3.
3.3.3.3.3)");

}  // namespace

void DrawPacMan(Canvas& canvas, Point centre, maze::Direction heading, int gape, const Pose& pose) {
  const int scale = pose.scale;
  const int diameter = MazeView::kSpritePixels * scale;
  const Point ahead = StepOf(heading);
  canvas.Shade(Rect::Around(centre, diameter, diameter), [&](Point at, Color& pixel) {
    // `from` is in half pixels from the hinge of the jaws, which is a little behind the centre.
    const Point from = (at - centre + ahead * scale) * 2 + Point{1, 1} * (1 - diameter % 2);
    const int forward = from.x * ahead.x + from.y * ahead.y;
    const int aside = std::abs(from.x * ahead.y - from.y * ahead.x);
    const int span = std::abs(forward) + aside;
    const bool in_mouth = (span - forward) * kWidestGape < 2 * span * gape;
    if (InDisc(at, centre, diameter) && !in_mouth) pixel = pose.hue;
  });
}

void DrawGhostBody(Canvas& canvas, Point centre, const Moment& moment, const Pose& pose) {
  canvas.Draw(moment.Cycle(2, 4) == 0 ? kGhost : kGhostWaving, centre, pose);
}

void DrawGhostEyes(Canvas& canvas, Point centre, maze::Direction look, int scale) {
  const Point eyes = centre + (StepOf(look) - Point{0, 1}) * scale;
  canvas.Draw(kEyes, eyes, {.scale = scale});
  canvas.Draw(kPupils, eyes + StepOf(look) * scale, {.scale = scale});
}

void DrawScaredFace(Canvas& canvas, Point centre, const Pose& pose) {
  canvas.Draw(kScaredFace, centre, pose);
}

}  // namespace gridcade::render
