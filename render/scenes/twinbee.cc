#include "render/scenes/twinbee.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "envs/base/text.h"
#include "render/effects.h"
#include "render/scenes/twinbee_sprites.h"
#include "render/shmup_view.h"

namespace gridcade::render {
namespace {

using namespace twinbee;
using namespace twinbee_sprites;

constexpr int kCell = shmup::kCellPixels;
constexpr Color kSea = Dark(kSky);
constexpr Color kShipHue = kSnow;
constexpr std::array<Color, kColours> kBellHues = {kYellow, kSnow, kGreen, kRed};
constexpr std::array<Color, kMaxOptions> kOptionHues = {kOrange, kPink, kLime, kCyan};
constexpr std::array kEnemyHues = {kRed, kViolet, kGreen, kPink, kOrange};
static_assert(kEnemies.size() == static_cast<size_t>(Pattern::kCount));

size_t KindOf(const State& state, const Enemy& enemy) {
  return static_cast<size_t>(state.formations[enemy.formation].pattern);
}
Color HueOf(const Bell& bell) { return kBellHues[static_cast<size_t>(bell.colour())]; }
Color BossHue(const Status& status) { return kEnemyHues[status.stage % kEnemyHues.size()]; }

// Only a few waves show the scrolling, which keeps a recording small.
void DrawSea(const Moment& moment, Canvas& canvas) {
  constexpr int kWaves = 14;
  constexpr int kLoopPixels = (kHeight + 1) * kCell;
  canvas.Clear(kSea);
  for (int wave = 0; wave < kWaves; ++wave) {
    const int x = static_cast<int>(HashNumber(wave + 1) % (kWidth * kCell));
    const int y = (wave * kLoopPixels / kWaves + moment.clock()) % kLoopPixels - kCell / 2;
    canvas.Draw(kWave, {x, y}, {kSky, 2});
  }
}

void DrawGround(const State& state, const Moment& moment, Canvas& canvas) {
  const auto each_turret = [&](const auto& draw) {
    for (const Cell turret : state.turrets) draw(Locate(SceneryGlide(state, turret), moment));
  };
  // Layer by layer, so that neighbouring islands merge.
  const auto islands = [&](int grow, Color color) {
    each_turret([&](Point at) {
      canvas.FillRounded(Rect::Around(at, 44, 30).Grown(grow), 14 + grow, color);
      canvas.Disc(at + Point{6, 5}, 32 + 2 * grow, color);
    });
  };
  islands(8, kSky);
  islands(4, kSand);
  islands(0, kGreen);
  each_turret([&](Point at) { canvas.Draw(kTurret, at, {.scale = 2}); });
}

void DrawCloud(Canvas& canvas, Point at) {
  const auto puffs = [&](Point centre, Color color) {
    canvas.FillRounded(Rect::Around(centre + Point{0, 4}, (2 * kCloudReach + 1) * kCell, 16), 8,
                       color);
    canvas.Disc(centre + Point{-13, -1}, 20, color);
    canvas.Disc(centre + Point{1, -4}, 26, color);
    canvas.Disc(centre + Point{15, 0}, 18, color);
  };
  puffs(at + Point{0, 3}, Light(kSky));
  puffs(at, kWhite);
}

void DrawBomb(const State& state, const Moment& moment, Canvas& canvas) {
  const Bomb& bomb = state.bomb;
  const Point mark = Locate(SceneryGlide(state, bomb.mark), moment);
  canvas.Ring(mark, kCell, 2, kRed);
  canvas.Fill(Rect::Around(mark, kCell + 8, 2), kRed);
  canvas.Fill(Rect::Around(mark, 2, kCell + 8), kRed);
  const int frames = kBombSteps * moment.frames_per_step();
  const int fallen = (kBombSteps - bomb.steps) * moment.frames_per_step() + moment.frames_done();
  const Point from = PointOf(shmup::CentreOf(bomb.from));
  const Point at = from + (mark - from) * fallen / frames;
  canvas.Disc(at, 14 - 8 * fallen / frames, kBlack);
  canvas.Disc(at - Point{1, 1}, 4, Light(kSteel));
}

void DrawBoss(const State& state, const Moment& moment, Canvas& canvas) {
  constexpr int kFuseWarningSteps = 40;
  const bool warns = state.boss.fuse <= kFuseWarningSteps && moment.Cycle(2, 10) == 0;
  canvas.Draw(kBoss, Locate(GlideOf(state.boss), moment) - Point{0, kBossRows / 2 * kCell},
              {warns ? kYellow : BossHue(state.status), 4});
}

void DrawBossBars(const Boss& boss, Canvas& canvas) {
  const Rect inside = canvas.bounds().Grown(-4);
  const Rect frame = {inside.x, inside.bottom() - 11, inside.width, 11};
  const Rect bars = frame.Grown(-2);
  canvas.FillRounded(frame, 2, kBlack);
  canvas.Fill(
      {bars.x, bars.y, bars.width * boss.health / std::max(boss.full_health, boss.health), 4},
      kRed);
  canvas.Fill({bars.x, bars.y + 5, bars.width * boss.fuse / kFuseSteps, 2}, kYellow);
}

// The oldest first, and the ship on top.
void DrawShipAndOptions(const State& state, const Moment& moment, Canvas& canvas) {
  for (int k = state.options; k >= 1; --k) {
    canvas.Draw(kOption, Locate(GlideOf(state.history.Option(k)), moment), {kOptionHues[k - 1], 2});
  }
  const Point at = Locate(GlideOf(state.history.Ship()), moment);
  if (state.twin_gun) {
    for (const int side : {-1, 1}) {
      const Rect barrel = Rect::Around(at + Point{side * 11, -8}, 6, 14);
      canvas.Fill(barrel, kBlack);
      canvas.Fill({barrel.x + 2, barrel.y + 2, 2, barrel.height - 2}, kYellow);
    }
  }
  canvas.Draw(kShip, at, {kShipHue, 2});
  if (state.shield) canvas.Ring(at, 40, 2, Light(kRed));
}

void DrawEvent(const Event<EventKind>& event, const State& state, const Moment& moment,
               Canvas& canvas) {
  constexpr std::array<std::string_view, kColours> kGifts = {"", "TWIN GUN", "OPTION", "SHIELD"};
  const Point at = PlaceOf(event);
  const Point boss = at - Point{0, kBossRows / 2 * kCell};
  const int age = moment.Since(event);
  switch (event.kind) {
    case EventKind::kEnemyKilled:
      return DrawBurst(canvas, at, kCell, kOrange, age);
    case EventKind::kCloudBurst:
      return DrawBurst(canvas, at, 2 * kCell, Light(kSky), age);
    case EventKind::kFormationKilled:
    case EventKind::kBellPaid:
      return DrawPopup(canvas, at - Point{0, kCell}, std::to_string(event.value), kYellow, age);
    case EventKind::kPowerUp:
      return DrawPopup(canvas, at - Point{0, kCell}, kGifts[event.value & (kColours - 1)], kWhite,
                       age);
    case EventKind::kBombLanded:
      return DrawShockwave(canvas, at, (2 * kBlastReach + 1) * kCell / 2, kWhite, age);
    case EventKind::kTurretKilled:
      return DrawExplosion(canvas, at, SeedOf(event), age);
    case EventKind::kBossHit:
      return DrawBurst(canvas, at + Point{0, kCell / 2}, kCell, kYellow, 2 * age);
    case EventKind::kBossKilled:
      for (const int side : {-1, 0, 1}) {
        DrawExplosion(canvas, boss + Point{side * 3 * kCell / 2, 0}, SeedOf(event) + side, age);
      }
      return DrawPopup(canvas, canvas.bounds().centre(), Concat("STAGE ", state.status.stage),
                       kYellow, age);
    case EventKind::kBossBlast:
      return DrawShockwave(canvas, boss, kHeight * kCell, kYellow, age);
    case EventKind::kShieldLost:
      return DrawShockwave(canvas, at, 3 * kCell, Light(kRed), age);
    case EventKind::kShipLost:
      return DrawExplosion(canvas, at, SeedOf(event), moment.SinceEndOf(event));
    default:
      return;
  }
}

}  // namespace

void Scene<Game>::Draw(const State& state, const Moment& moment, Canvas& frame) {
  constexpr int kBulletPixels = 10;
  frame.Clear(kBlack);
  DrawHud(frame, state.status, kShip, {kShipHue});
  Canvas canvas = frame.Window({0, kHudHeight, kWidth * kCell, kHeight * kCell});
  DrawSea(moment, canvas);
  DrawGround(state, moment, canvas);
  if (state.bomb.steps > 0) DrawBomb(state, moment, canvas);
  for (const Cell cloud : state.clouds)
    DrawCloud(canvas, Locate(SceneryGlide(state, cloud), moment));
  state.shots.ForEach(
      [&](Cell shot) { canvas.Draw(kShot, Locate(ShotGlide(shot), moment), {.scale = 2}); });
  if (state.boss.present()) DrawBoss(state, moment, canvas);
  for (const Bell& bell : state.bells) {
    canvas.Draw(kBell, Locate(GlideOf(bell), moment), {HueOf(bell), 2});
  }
  for (const Enemy& enemy : state.enemies) {
    const size_t kind = KindOf(state, enemy);
    canvas.Draw(kEnemies[kind], Locate(GlideOf(enemy), moment), {kEnemyHues[kind], 2});
  }
  if (!moment.game_over()) DrawShipAndOptions(state, moment, canvas);
  for (const auto& event : state.events.ring) DrawEvent(event, state, moment, canvas);
  for (const Mover bullet : state.bullets) {
    DrawBullet(canvas, Locate(GlideOf(bullet), moment), kBulletPixels, kRed);
  }
  if (state.boss.present()) DrawBossBars(state.boss, canvas);
}

Terminal Scene<Game>::Print(const State& state) {
  constexpr Color kWater = Deep(kSky);
  Terminal terminal(TextSizeOf(kField), kWater);
  for (const Cell turret : state.turrets) terminal.Write(TextAt(turret), U"[]", kBlack, kSand);
  if (state.bomb.steps > 0) terminal.Write(TextAt(state.bomb.mark), U"><", kRed);
  for (const Cell cloud : state.clouds) {
    terminal.Write(TextAt(cloud + Cell(-kCloudReach, 0)), U"▄▆██▆▄", kWhite);
  }
  state.shots.ForEach([&](Cell shot) { terminal.Write(TextAt(shot), U"▕▏", kYellow); });
  if (state.boss.present()) {
    const Point corner = TextAt(state.boss.body.cell() + Cell(-kBossReach, 1 - kBossRows));
    const Color hue = BossHue(state.status);
    terminal.Write(corner, U"▄████████▄", hue, kWater);
    terminal.Write(corner + Point{0, 1}, U" (o)  (o) ", kBlack, hue);
    terminal.Write(corner + Point{0, 2}, U"  VVVVVV  ", kWhite, hue);
  }
  for (const auto& event : state.events.ring) {
    if (event.kind == EventKind::kEnemyKilled || event.kind == EventKind::kBombLanded ||
        event.kind == EventKind::kBossKilled || event.kind == EventKind::kShipLost) {
      PrintExplosion(event, state.status, terminal);
    }
  }
  for (const Bell& bell : state.bells) {
    terminal.Write(TextAt(bell.body.cell()), U"/\\", kBlack, HueOf(bell));
  }
  for (const Enemy& enemy : state.enemies) {
    terminal.Write(TextAt(enemy.body.cell()), U"òó", kBlack, kEnemyHues[KindOf(state, enemy)]);
  }
  if (!state.status.over()) {
    for (int k = state.options; k >= 1; --k) {
      terminal.Write(TextAt(state.history.Option(k).to), U"()", kOptionHues[k - 1]);
    }
    terminal.Write(TextAt(state.ship()), U"▟▙", state.shield ? Light(kRed) : Pale(kSky), kWater);
  }
  for (const Mover bullet : state.bullets) terminal.Write(TextAt(bullet), U"●", Light(kRed));
  return terminal;
}

void Scene<Game>::Paint(const State& state, RgbObs& image) {
  constexpr Stamp kShipStamp = 0x66ff;
  constexpr Stamp kOptionStamp = 0x0660;
  constexpr Stamp kTrailStamp = 0x0020;
  constexpr Stamp kShotStamp = 0x4440;
  constexpr Stamp kEnemyStamp = 0xf9f6;
  constexpr Stamp kBulletStamp = 0x4e40;
  constexpr Stamp kTurretStamp = 0xf99f;
  constexpr Stamp kMarkStamp = 0x9669;
  constexpr Stamp kFallingBellStamp = 0x66f0;
  constexpr Stamp kRisingBellStamp = 0xf660;
  const auto draw = [&](Cell cell, Stamp stamp, Color color) {
    image.Draw(Point{cell.x, cell.y} * kStampSide, stamp, InkOf(color));
  };
  const auto fill = [&](Cell bottom, int reach, int rows, Color color) {
    image.Fill({(bottom.x - reach) * kStampSide, (bottom.y + 1 - rows) * kStampSide,
                (2 * reach + 1) * kStampSide, rows * kStampSide},
               InkOf(color));
  };
  for (const Cell cloud : state.clouds) fill(cloud, kCloudReach, 1, kSteel);
  for (const Cell turret : state.turrets) draw(turret, kTurretStamp, kBrown);
  if (state.bomb.steps > 0) draw(state.bomb.mark, kMarkStamp, kSand);
  if (state.boss.present()) {
    fill(state.boss.body.cell(), kBossReach, kBossRows, Dark(kViolet));
    PaintCourse(image, BossCourse(state.boss.body), kStampSide, InkOf(kWhite));
  }
  state.shots.ForEach([&](Cell shot) { draw(shot, kShotStamp, kBlue); });
  for (int k = state.options; k >= 1; --k) {
    draw(state.history.Ago(k * kOptionLagSteps - 1), kTrailStamp, Dark(kCyan));
    draw(state.history.Option(k).to, kOptionStamp, kCyan);
  }
  for (const Bell& bell : state.bells) {
    const Cell cell = bell.body.cell();
    draw(cell, bell.rise > 0 ? kRisingBellStamp : kFallingBellStamp, HueOf(bell));
    // A pixel in its bottom row for each hit towards the next colour.
    draw(cell, FirstBits(bell.hits % kHitsPerColour), kWhite);
  }
  draw(state.ship(), kShipStamp, kCyan);
  for (const Enemy& enemy : state.enemies) {
    PaintCourse(image, enemy.course(), kStampSide, InkOf(Dark(kPink)));
    draw(enemy.body.cell(), kEnemyStamp, kPink);
  }
  for (const Mover bullet : state.bullets) {
    PaintCourse(image, bullet, kStampSide, InkOf(Dark(kOrange)));
    draw(bullet.cell(), kBulletStamp, kOrange);
  }
}

}  // namespace gridcade::render
