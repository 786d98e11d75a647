// How the ball flies: its speeds, its angles, and its bounces.
#pragma once

#include <algorithm>
#include <array>

#include "envs/breakout/state.h"

namespace gridcade::breakout {

enum Angle : uint8_t { kSteep, kDiagonal, kShallow };
inline constexpr int kAngles = 3;

// Each Angle has a slope, and all are about as long. A move is its pixels times the gear's stride.
struct Slope {
  int across;
  int along;
};
inline constexpr std::array<Slope, kAngles> kSlopes = {{{3, 6}, {5, 5}, {6, 3}}};

// The ball's speeds, from 0.75 to 7.5 cells a step along the longer axis of a slope.
struct Gear {
  int moves_per_step;
  int stride;
};
inline constexpr std::array<Gear, 11> kGears = {{{1, 4},
                                                 {1, 5},
                                                 {2, 3},
                                                 {2, 4},
                                                 {2, 5},
                                                 {3, 4},
                                                 {3, 5},
                                                 {4, 5},
                                                 {5, 5},
                                                 {6, 5},
                                                 {kMaxMovesPerStep, 5}}};
inline constexpr int kTopGear = kGears.size() - 1;
inline constexpr int kHitsPerGear = 8;
inline constexpr int kMaxGearsFromHits = 3;

// A rebound takes a random angle once in this many, so that no path closes for ever.
inline constexpr int kStrayOdds = 4;

// An index into kGears. A serve is slow at every stage, so that it can always be reached.
constexpr int GearFor(int stage, int hits) {
  const int gear = stage - 1 + std::min(hits / kHitsPerGear, kMaxGearsFromHits);
  return hits == 0 ? 0 : std::min(gear, kTopGear);
}

struct Heading {
  int side;  // -1 is left and 1 is right.
  Angle angle;
};

// `vertical` is -1 for up and 1 for down.
constexpr void Launch(Ball& ball, Heading heading, int vertical, int gear) {
  const Slope slope = kSlopes[heading.angle];
  ball.dx = static_cast<int8_t>(heading.side * slope.across * kGears[gear].stride);
  ball.dy = static_cast<int8_t>(vertical * slope.along * kGears[gear].stride);
}

// Where a paddle that covers the ball's column sends it, unless it strays. The third of the paddle
// that is hit and the paddle's own motion each push the ball one angle to their side.
constexpr Heading Aim(const Paddle& paddle, const Ball& ball) {
  const int half_cells = 2 * (ball.column() - paddle.x) + 1;
  const int third = 3 * half_cells / (2 * paddle.width) - 1;
  const int push = third + std::clamp(paddle.x - paddle.previous_x, -1, 1);
  const int side = (push != 0 ? push : ball.dx) < 0 ? -1 : 1;
  return {side, static_cast<Angle>(push * side)};
}

// The mirror image of `beyond` in the edge that it crossed when it left the cell of `within`.
constexpr int16_t Reflect(int within, int beyond) {
  return static_cast<int16_t>((CellOf(within) + 1) * kCellPixels - 1 - beyond % kCellPixels);
}

// One move, first across and then along, so that the ball never slips between two corners. It
// bounces off solid tiles and removes those that are bricks, calling `on_brick(x, y)` for each.
constexpr void Move(Ball& ball, Tiles& tiles, auto on_brick) {
  const auto slide = [&](int16_t& pixel, int8_t& speed, int x, int y) {
    if (!tiles.IsSolid(x, y)) {
      pixel += speed;
      return;
    }
    pixel = Reflect(pixel, pixel + speed);
    speed = static_cast<int8_t>(-speed);
    if (Tiles::IsWall(x, y)) return;
    tiles.Remove(x, y);
    on_brick(x, y);
  };
  slide(ball.at.x, ball.dx, CellOf(ball.at.x + ball.dx), ball.row());
  slide(ball.at.y, ball.dy, ball.column(), CellOf(ball.at.y + ball.dy));
}

// Sends a ball that has just entered the paddle's row back up.
constexpr void Rebound(Ball& ball, Heading heading, int gear) {
  ball.at.y = Reflect(kLastPixel, ball.at.y);
  Launch(ball, heading, -1, gear);
}

// How many moves ahead each point of the ball's course is. All are too few to cross the field.
inline constexpr std::array<int, 3> kCourseMoves = {2, 4, 6};
using Course = std::array<Pixel, kCourseMoves.size()>;

// Where the ball would go if there were no bricks: off the walls, and no further than the paddle's
// row.
constexpr Course CourseOf(const Ball& ball) {
  const auto off_low_wall = [](int pixel) { return std::max(pixel, 2 * kFirstPixel - 1 - pixel); };
  const auto off_high_wall = [](int pixel) { return std::min(pixel, 2 * kLastPixel + 1 - pixel); };
  // A rising ball gets a whole field to fall, which is more than the course can use up.
  const int drop = kLastPixel - ball.at.y * (ball.dy > 0);
  const int fall = std::max<int>(ball.dy, -ball.dy);
  const int moves_to_land = (drop + fall) / fall;
  Course course;
  for (size_t i = 0; i < course.size(); ++i) {
    const int moves = std::min(kCourseMoves[i], moves_to_land);
    course[i] = {static_cast<int16_t>(off_low_wall(off_high_wall(ball.at.x + moves * ball.dx))),
                 static_cast<int16_t>(off_low_wall(ball.at.y + moves * ball.dy))};
  }
  return course;
}

}  // namespace gridcade::breakout
