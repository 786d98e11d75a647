#include "render/scenes/breakout.h"

#include <algorithm>
#include <array>

#include "envs/base/text.h"
#include "render/effects.h"
#include "render/hud.h"

namespace gridcade::render {
namespace {

using namespace breakout;

constexpr std::array<Color, kBrickRows> kRowHues = {kRed,  kOrange, kYellow, kGreen,
                                                    kCyan, kSky,    kViolet};
constexpr Color kBackground = kNight;
constexpr int kBallPixels = 14;
constexpr int kPaddleThickness = 16;

constexpr Sprite kBall(R"(
..www..
.wWWWw.
wWWWWws
wWWWWws
wwWWwws
.wwwws.
..sss..)");

constexpr Rect kTileRect = {0, 0, kCellPixels, kCellPixels};
using Tile = std::array<Color, kCellPixels * kCellPixels>;

// A block that is lit from the top left.
void DrawBlock(Canvas& canvas, const Rect& rect, int radius, Color hue) {
  constexpr int kBevel = 3;
  canvas.FillRounded(rect, radius, Dark(hue));
  canvas.FillRounded({rect.x, rect.y, rect.width - kBevel, rect.height - kBevel}, radius,
                     Light(hue));
  canvas.FillRounded(rect.Grown(-kBevel), radius / 2, hue);
}

Tile MakeTile(const auto& draw) {
  Tile tile;
  Canvas canvas(tile.data(), {kCellPixels, kCellPixels});
  canvas.Clear(kBackground);
  draw(canvas);
  return tile;
}

struct TileSet {
  Tile empty = MakeTile([](Canvas&) {});
  Tile wall = MakeTile([](Canvas& canvas) {
    canvas.Clear(Deep(kSteel));
    DrawBlock(canvas, kTileRect.Grown(-1), 2, Dark(kSteel));
  });
  std::array<Tile, kBrickRows> bricks;

  TileSet() {
    for (int row = 0; row < kBrickRows; ++row) {
      bricks[row] = MakeTile([&](Canvas& canvas) {
        DrawBlock(canvas, kTileRect.Grown(-1), 4, kRowHues[row]);
        canvas.Fill({7, 7, 8, 2}, Pale(kRowHues[row]));
        canvas.Fill({7, 9, 2, 3}, Pale(kRowHues[row]));
      });
    }
  }
};

int BrickRow(int y) { return std::clamp(y - kFirstBrickRow, 0, kBrickRows - 1); }

void DrawTiles(const Tiles& tiles, Canvas& canvas) {
  static const TileSet set;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const Tile& solid = Tiles::IsWall(x, y) ? set.wall : set.bricks[BrickRow(y)];
      canvas.Copy(kTileRect.Moved(Point{x, y} * kCellPixels),
                  tiles.IsSolid(x, y) ? solid : set.empty);
    }
  }
}

// The rules' ball is a point, so the drawn one is held off the walls and the paddle.
Point BallAt(const State& state, const Moment& moment) {
  const auto point = [&](int move) {
    const Pixel at = move < state.trail.size ? state.trail.points[move] : state.ball.at;
    return Point{at.x, at.y};
  };
  const int frames = moment.frames_per_step();
  const int travelled = state.trail.size * moment.frames_done();  // Moves, times `frames`.
  const Point from = point(travelled / frames);
  const Point at = from + (point(travelled / frames + 1) - from) * (travelled % frames) / frames;
  const auto inside = [](int pixel) {
    return std::clamp(pixel, kFirstPixel + kBallPixels / 2, kLastPixel + 1 - kBallPixels / 2);
  };
  return {inside(at.x), state.status.over() && at.y > kLastPixel ? at.y : inside(at.y)};
}

void DrawPaddle(const Paddle& paddle, const Moment& moment, Canvas& canvas) {
  constexpr int kCapPixels = 10;
  const Rect rect = {moment.Between(paddle.previous_x * kCellPixels, paddle.x * kCellPixels),
                     kPaddleRow * kCellPixels, paddle.width * kCellPixels, kPaddleThickness};
  DrawBlock(canvas, rect, kPaddleThickness / 2, kRed);
  Canvas middle =
      canvas.Window({rect.x + kCapPixels, rect.y, rect.width - 2 * kCapPixels, rect.height});
  DrawBlock(middle, {-kCapPixels, 0, rect.width, rect.height}, 0, kSnow);
}

void DrawEvent(const Event<EventKind>& event, const State& state, const Moment& moment,
               Canvas& canvas) {
  const Point at = {event.x, event.y};
  const int age = moment.Since(event);
  if (event.kind == EventKind::kBrickBroken) {
    // It stands until the step's last frame, by when the ball has got there.
    const Rect cell = kTileRect.Moved(at * kCellPixels);
    const Color hue = kRowHues[BrickRow(event.y)];
    const int since_broken = moment.SinceEndOf(event);
    if (since_broken < 0) DrawBlock(canvas, cell.Grown(-1 - 2 * age), 4, hue);
    DrawBurst(canvas, cell.centre(), kCellPixels, hue, since_broken);
  } else if (event.kind == EventKind::kPaddleHit) {
    DrawBurst(canvas, {at.x, kLastPixel}, kBallPixels, kSky, moment.SinceEndOf(event));
  } else if (event.kind == EventKind::kBallLost) {
    const int since_lost = state.status.over() ? moment.SinceEndOf(event) : age;
    DrawBurst(canvas, at, 2 * kCellPixels, kRed, since_lost);
    DrawShockwave(canvas, at, kCellPixels, kWhite, since_lost);
  } else if (event.kind == EventKind::kWallCleared) {
    DrawPopup(canvas, canvas.bounds().centre() + Point{0, 2 * kCellPixels},
              Concat("STAGE ", state.status.stage), kYellow, age);
  }
}

}  // namespace

void Scene<Game>::Draw(const State& state, const Moment& moment, Canvas& canvas) {
  DrawTiles(state.tiles, canvas);
  for (const auto& event : state.events.ring) DrawEvent(event, state, moment, canvas);
  DrawPaddle(state.paddle, moment, canvas);
  if (!moment.game_over()) canvas.Draw(kBall, BallAt(state, moment), {.scale = 2});
  DrawHud(canvas, state.status, kBall, {.scale = 2});
}

Terminal Scene<Game>::Print(const State& state) {
  constexpr int kCellColumns = 3;
  Terminal terminal({kSide * kCellColumns, kSide}, kBackground);
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const Point at = {x * kCellColumns, y};
      if (Tiles::IsWall(x, y)) terminal.Fill({at.x, at.y, kCellColumns, 1}, Dark(kSteel));
      if (state.tiles.IsBrick(x, y)) terminal.Write(at, U"▆▆", kRowHues[BrickRow(y)]);
    }
  }
  for (int column = 0; column < state.paddle.width * kCellColumns; ++column) {
    terminal.Dot({state.paddle.x * kCellColumns + column, 2 * kPaddleRow}, Light(kSteel));
  }
  const Pixel ball = state.ball.at;
  terminal.Dot({ball.x * kCellColumns / kCellPixels, ball.y * 2 / kCellPixels}, kWhite);
  return terminal;
}

void Scene<Game>::Paint(const State& state, RgbObs& image) {
  constexpr int kShrink = kCellPixels / kStampSide;
  constexpr Stamp kBrickStamp = 0xeee0;
  constexpr Stamp kBallStamp = 0x4e40;
  constexpr Stamp kCourseStamp = 0x0400;
  const auto walls = [](int y) { return y == 0 ? kTopWall : kSideWalls; };
  const auto bricks_paying = [&](Points points) {
    return [&, points](int y) {
      const bool paying = y >= kFirstBrickRow && kBrickPoints[BrickRow(y)] == points;
      return paying ? state.tiles.rows[y] : 0;
    };
  };
  image.DrawCells(InkOf(kBlack), CellLayer<kBrickStamp>(bricks_paying(7), InkOf(kRed)),
                  CellLayer<kBrickStamp>(bricks_paying(5), InkOf(kYellow)),
                  CellLayer<kBrickStamp>(bricks_paying(3), InkOf(kGreen)),
                  CellLayer<kBrickStamp>(bricks_paying(1), InkOf(kSky)),
                  CellLayer<kFullStamp>(walls, InkOf(kGrey)));
  image.Fill({state.paddle.x * kStampSide, kPaddleRow * kStampSide, state.paddle.width * kStampSide,
              kStampSide - 1},
             InkOf(kOrange));
  const auto corner = [](Pixel at) { return Point{at.x / kShrink - 1, at.y / kShrink - 1}; };
  for (const Pixel ahead : CourseOf(state.ball)) {
    image.Draw(corner(ahead), kCourseStamp, InkOf(kPink));
  }
  image.Draw(corner(state.ball.at), kBallStamp, InkOf(kWhite));
}

}  // namespace gridcade::render
