// Breakout's state, and the measures of its field.
#pragma once

#include <array>
#include <cstdint>

#include "envs/core/events.h"
#include "envs/core/game.h"

namespace gridcade::breakout {

inline constexpr int kSide = 16;        // Cells, walls included.
inline constexpr int kCellPixels = 32;  // The ball is a point that moves by whole pixels.
inline constexpr int kFirstColumn = 1;  // Inside the walls.
inline constexpr int kLastColumn = kSide - 2;
inline constexpr int kColumns = kLastColumn - kFirstColumn + 1;
inline constexpr int kFirstBrickRow = 1;
inline constexpr int kBrickRows = 7;
inline constexpr int kPaddleRow = kSide - 1;
inline constexpr int kMaxPaddleWidth = 7;

// The ball flies where kFirstPixel <= x, y <= kLastPixel. Below that is the paddle's row.
inline constexpr int kFirstPixel = kFirstColumn * kCellPixels;
inline constexpr int kLastPixel = kPaddleRow * kCellPixels - 1;

inline constexpr int kMaxMovePixels = kCellPixels - 1;  // No cell is skipped on either axis.
inline constexpr int kMaxMovesPerStep = 8;
inline constexpr int kMaxHits = 255;

inline constexpr BitRow kTopWall = FirstBits(kSide);
inline constexpr BitRow kInside = FirstBits(kColumns) << kFirstColumn;
inline constexpr BitRow kSideWalls = kTopWall & ~kInside;

// What a brick pays, from the top row down.
inline constexpr std::array<Points, kBrickRows> kBrickPoints = {7, 5, 5, 3, 3, 1, 1};

constexpr int CellOf(int pixel) {
  return static_cast<int>(static_cast<unsigned>(pixel) / kCellPixels);
}

// The bricks that each stage starts with.
struct Level {
  std::array<BitRow, kBrickRows> bricks{};  // From kFirstBrickRow down, within kInside.

  friend constexpr bool operator==(const Level&, const Level&) = default;

  void Fields(auto& field) { field("bricks", bricks, 0, kInside); }
};

// The tile map: the cells that hold a wall or a brick.
struct Tiles {
  std::array<BitRow, kSide> rows{};

  constexpr Tiles() = default;
  constexpr explicit Tiles(const Level& level) {
    rows.fill(kSideWalls);
    rows[0] = kTopWall;
    for (int i = 0; i < kBrickRows; ++i) rows[kFirstBrickRow + i] |= level.bricks[i];
  }

  static constexpr bool IsWall(int x, int y) { return y == 0 || ((kSideWalls >> x) & 1); }
  constexpr bool IsSolid(int x, int y) const { return (rows[y] >> x) & 1; }
  constexpr bool IsBrick(int x, int y) const { return IsSolid(x, y) && !IsWall(x, y); }
  constexpr void Remove(int x, int y) { rows[y] &= ~(BitRow{1} << x); }

  constexpr bool HasBricks() const {
    BitRow any = 0;
    for (int i = 0; i < kBrickRows; ++i) any |= rows[kFirstBrickRow + i];
    return (any & kInside) != 0;
  }

  void Fields(auto& field) { field("rows", rows, 0, kTopWall); }
};

struct Pixel {
  int16_t x = kFirstPixel;
  int16_t y = kFirstPixel;

  void Fields(auto& field) {
    field("x", x, kFirstPixel, kLastPixel);
    field("y", y, kFirstPixel, kLastPixel + kCellPixels);
  }
};

struct Ball {
  Pixel at;
  int8_t dx = 0;  // Pixels a move.
  int8_t dy = 0;

  constexpr int column() const { return CellOf(at.x); }
  constexpr int row() const { return CellOf(at.y); }

  void Fields(auto& field) {
    field("at", at);
    field("dx", dx, -kMaxMovePixels, kMaxMovePixels);
    field("dy", dy, -kMaxMovePixels, kMaxMovePixels);
  }
};

struct Paddle {
  int8_t x = kFirstColumn;  // Its leftmost cell.
  int8_t previous_x = kFirstColumn;
  int8_t width = 1;

  constexpr int last_x() const { return kLastColumn + 1 - width; }  // Against the right wall.
  constexpr int centre() const { return x + width / 2; }
  constexpr bool Covers(int column) const { return column >= x && column < x + width; }

  void Fields(auto& field) {
    field("x", x, kFirstColumn, kLastColumn);
    field("previous_x", previous_x, kFirstColumn, kLastColumn);
    field("width", width, 1, kMaxPaddleWidth);
  }
};

// Where the ball was before each of the last step's moves, for drawing. A serve empties it.
struct Trail {
  std::array<Pixel, kMaxMovesPerStep> points{};
  uint8_t size = 0;

  void Fields(auto& field) {
    field("points", points);
    field("size", size, 0, kMaxMovesPerStep);
  }
};

// An event is at the ball's pixel, but for kBrickBroken: that has the brick's cell and its points.
enum class EventKind : uint8_t { kNone, kBrickBroken, kPaddleHit, kBallLost, kWallCleared, kCount };
inline constexpr int kRecentEvents = 8;

struct State {
  Status status;
  Ball ball;
  Paddle paddle;
  uint8_t hits = 0;  // The ball's hits on the paddle since the serve.
  Trail trail;
  Tiles tiles;
  Rng rng;
  Level level;
  RecentEvents<EventKind, kRecentEvents> events;

  void Fields(auto& field) {
    field("status", status);
    field("ball", ball);
    field("paddle", paddle);
    field("hits", hits, 0, kMaxHits);
    field("trail", trail);
    field("tiles", tiles);
    field("rng", rng);
    field("level", level);
    field("events", events);
  }
};

}  // namespace gridcade::breakout
