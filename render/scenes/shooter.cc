#include "render/scenes/shooter.h"

#include <algorithm>
#include <array>

#include "render/effects.h"
#include "render/hud.h"
#include "render/shmup_view.h"

namespace gridcade::render {
namespace {

using namespace shooter;

constexpr Color kSpace = Dark(kNight);
constexpr int kBulletPixels = 14;

constexpr Sprite kShip(R"(
......W......
......W......
.....WWw.....
.....WCw.....
.....CCc.....
..R.WCCcw.R..
..W.WWWww.w..
..WWWWBwwww..
R.WWWBBbwww.R
WWWWWBBbwwwww
WWW.WWWww.www
W...sS.Ss...w)");

constexpr std::array kExhaust = {Sprite(R"(
YW.WY
OY.YO
.O.O.)"),
                                 Sprite(R"(
OY.YO
.O.O.
.....)")};

// 12 x 14, and drawn at twice that.
constexpr std::array kEnemy = {Sprite(R"(
..4......4..
...4....4...
...333333...
..34333332..
.3WWW33WWW2.
.3WKW33WKW2.
.3333333332.
4.33YYYY32.2
43.322222.22
433.3332.322
43..3YY2..22
4...3..2...2
...3....2...
...3....2...)"),
                               Sprite(R"(
...4....4...
...4....4...
...333333...
..34333332..
.3WWW33WWW2.
.3WKW33WKW2.
.3333333332.
..33YYYY32..
.4.322222.2.
.43.3332.22.
.43.3YY2.22.
..4.3..2.2..
....3..2....
.....32.....)")};

constexpr Sprite kShot(R"(
.W.
CWC
CWC
CWC
.C.
.c.
.c.)");

Color EnemyHue(const Status& status) {
  constexpr std::array kHues = {kGreen, kViolet, kSky, kOrange, kPink};
  return kHues[(status.stage - 1) % kHues.size()];
}

// They stand still, which keeps a recording small.
void DrawStars(Canvas& canvas) {
  constexpr int kStars = 110;
  constexpr std::array kColors = {Dark(kSteel), Dark(kSteel), kSteel, Dark(kSky), Light(kSteel)};
  canvas.Clear(kSpace);
  Rng rng(0);
  for (int star = 0; star < kStars; ++star) {
    const int x = rng.Below(canvas.bounds().width);
    const int y = rng.Below(canvas.bounds().height);
    const int side = star % 3 == 0 ? 2 : 1;
    canvas.Fill({x, y, side, side}, kColors[star % kColors.size()]);
  }
}

void DrawShip(const State& state, const Moment& moment, Canvas& canvas) {
  const Point at = Locate(shmup::GlideOf(state.ship), moment);
  canvas.Draw(kExhaust[moment.Cycle(2, 3)], at + Point{0, 15}, {.scale = 2});
  canvas.Draw(kShip, at, {.scale = 2});
  if (state.shields > 0) canvas.Ring(at, 42, std::min<int>(state.shields, 3), kCyan);
}

void DrawEvent(const Event<EventKind>& event, const Moment& moment, Canvas& canvas) {
  if (event.kind == EventKind::kEnemyKilled) {
    DrawExplosion(canvas, PlaceOf(event), SeedOf(event), moment.Since(event));
  } else if (event.kind == EventKind::kShipLost) {
    DrawExplosion(canvas, PlaceOf(event), ~SeedOf(event), moment.SinceEndOf(event));
  } else if (event.kind == EventKind::kShieldLost) {
    DrawShockwave(canvas, PlaceOf(event), 3 * shmup::kCellPixels, kCyan, moment.SinceEndOf(event));
  }
}

}  // namespace

void Scene<Game>::Draw(const State& state, const Moment& moment, Canvas& canvas) {
  DrawStars(canvas);
  for (const Mover shot : state.shots.Each()) {
    canvas.Draw(kShot, Locate(shmup::GlideOf(shot), moment), {.scale = 2});
  }
  ForEachEnemy(state, [&](const shmup::Glide& glide, int side) {
    canvas.Draw(kEnemy[moment.Cycle(2, 10)], Locate(glide, moment),
                {.hue = EnemyHue(state.status), .scale = 2, .flip_x = side < 0});
  });
  if (!moment.game_over()) DrawShip(state, moment, canvas);
  for (const Mover bullet : state.bullets) {
    DrawBullet(canvas, Locate(shmup::GlideOf(bullet), moment), kBulletPixels, kRed);
  }
  for (const auto& event : state.events.ring) DrawEvent(event, moment, canvas);
  DrawHud(canvas, state.status, kShip, {});
}

Terminal Scene<Game>::Print(const State& state) {
  Terminal terminal(TextSizeOf(kField), kNight);
  for (const Mover shot : state.shots.Each()) terminal.Write(TextAt(shot), U"|", kCyan);
  for (const auto& event : state.events.ring) {
    if (event.kind != EventKind::kNone) PrintExplosion(event, state.status, terminal);
  }
  const Color hue = EnemyHue(state.status);
  for (const Layer& layer : {state.enemies.left, state.enemies.right}) {
    layer.ForEach([&](Cell cell) { terminal.Write(TextAt(cell), U"òó", kBlack, hue); });
  }
  if (!state.status.over()) {
    terminal.Write(TextAt(state.ship.to), U"▟▙", state.shields > 0 ? kCyan : kWhite, kNight);
  }
  for (const Mover bullet : state.bullets) terminal.Write(TextAt(bullet), U"●", kRed);
  return terminal;
}

void Scene<Game>::Paint(const State& state, RgbObs& image) {
  constexpr Stamp kShipStamp = 0x4ee0;
  constexpr Stamp kLeftStamp = 0x6e60;
  constexpr Stamp kRightStamp = 0xcec0;
  constexpr Stamp kShotStamp = 0x4440;
  constexpr Stamp kBulletStamp = 0x4e40;
  const auto draw = [&](Cell cell, Stamp stamp, Color color) {
    image.Draw(Point{cell.x, cell.y} * kThumbnailCellPixels, stamp, InkOf(color));
  };
  for (const Mover shot : state.shots.Each()) draw(shot.cell(), kShotStamp, kSky);
  state.enemies.left.ForEach([&](Cell cell) { draw(cell, kLeftStamp, kGreen); });
  state.enemies.right.ForEach([&](Cell cell) { draw(cell, kRightStamp, kYellow); });
  draw(state.ship.to, kShipStamp, kWhite);
  for (const Mover bullet : state.bullets) {
    PaintCourse(image, bullet, kThumbnailCellPixels, InkOf(Dark(kRed)));
  }
  for (const Mover bullet : state.bullets) draw(bullet.cell(), kBulletStamp, kRed);
}

}  // namespace gridcade::render
