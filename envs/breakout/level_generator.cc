// Makes a numbered wall as a mason might: shape the outline, lay a patterned band, cut windows.
// Only the left half is designed; the right half is its mirror image.
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "envs/breakout/breakout.h"

namespace gridcade::breakout {
namespace {

// Cells of the left half, a byte to a row. The spare bit of each byte keeps rows apart.
using Shape = uint64_t;
constexpr int kRowBits = 8;
constexpr int kHalfColumns = kColumns / 2;

// Enough bricks for a stage of about the usual length, and enough gaps to show a design.
constexpr int kMinBricks = 60;
constexpr int kMaxBricks = 86;

// '#' is a cell of the shape, and '/' ends a row.
constexpr Shape Draw(std::string_view picture) {
  Shape shape = 0;
  int bit = 0;
  for (const char mark : picture) {
    shape |= static_cast<Shape>(mark == '#') << bit;
    bit = mark == '/' ? (bit / kRowBits + 1) * kRowBits : bit + 1;
  }
  return shape;
}

constexpr Shape kWholeHalf = Draw("#######/#######/#######/#######/#######/#######/#######");

// Cut from the top edge, or upside down from the bottom edge.
constexpr std::array kEdges = {
    Draw(""),
    Draw("#######"),
    Draw("##/#"),
    Draw("###/##/#"),
    Draw("####/##"),
    Draw("#####/###/#"),
    Draw("####/##/#/#"),
    Draw(".....##/......#"),
    Draw("....###/.....##/......#"),
    Draw("...####/.....##"),
    Draw("....###/....###"),
    Draw("..###/...#"),
    Draw("..##..#"),
    Draw("..##..#/..##..#"),
    Draw(".#.#.#"),
    Draw("##...##/#.....#"),
};

// Cut across the whole width.
constexpr std::array kBands = {
    Draw(""),
    Draw("#######"),
    Draw(".######"),
    Draw("..#####"),
    Draw("#####"),
    Draw(".##.##"),
    Draw(".#.#.#"),
    Draw("#..#..#"),
    Draw("..##..#/..##..#"),
    Draw(".#.#.#/.#.#.#"),
    Draw("#.#.#.#/.#.#.#"),
    Draw("##..##/..##..#"),
    Draw(".##.##//.##.##"),
    Draw(".#..#/.#..#/.#..#"),
};

struct Window {
  Shape shape;
  int width;
  int height;
};
constexpr std::array<Window, 12> kWindows = {{
    {Draw("##"), 2, 1},
    {Draw("###"), 3, 1},
    {Draw("#/#"), 1, 2},
    {Draw("#/#/#"), 1, 3},
    {Draw("##/##"), 2, 2},
    {Draw("###/###"), 3, 2},
    {Draw("##/##/##"), 2, 3},
    {Draw(".#/###/.#"), 3, 3},
    {Draw(".#/###"), 3, 2},
    {Draw("###/.#"), 3, 2},
    {Draw("#/.#/..#"), 3, 3},
    {Draw("..#/.#/#"), 3, 3},
}};
constexpr int kWindowTries = 4;
constexpr int kLoopholeTries = 6;  // Single cells, which make nearly every wall one of a kind.

constexpr BitRow RowOf(Shape shape, int y) {
  return static_cast<BitRow>(shape >> (y * kRowBits)) & FirstBits(kHalfColumns);
}

constexpr Shape UpsideDown(Shape shape) {
  Shape flipped = 0;
  for (int y = 0; y < kBrickRows; ++y) flipped = flipped << kRowBits | RowOf(shape, y);
  return flipped;
}

// A shape and the cells beside, above and below it.
constexpr Shape WithMargin(Shape shape) {
  return shape | shape << 1 | shape >> 1 | shape << kRowBits | shape >> kRowBits;
}

// Each row of the left half, as a row of the field together with its mirror image.
constexpr auto kMirrored = [] {
  std::array<uint16_t, 1 << kHalfColumns> rows{};
  for (size_t half = 0; half < rows.size(); ++half) {
    for (int x = 0; x < kHalfColumns; ++x) {
      if ((half >> x) & 1) rows[half] |= 1 << (kFirstColumn + x) | 1 << (kLastColumn - x);
    }
  }
  return rows;
}();

auto Pick(const auto& choices, Rng& rng) { return choices[rng.Below(std::ssize(choices))]; }

Shape DesignHalf(Rng& rng) {
  Shape gaps = Pick(kEdges, rng);
  gaps |= UpsideDown(Pick(kEdges, rng));
  // A cut that would run into another is left out, so that each stays a shape of its own.
  const auto cut = [&gaps](Shape shape) { gaps |= (WithMargin(shape) & gaps) == 0 ? shape : 0; };

  const Shape band = Pick(kBands, rng);
  cut(band << (rng.Between(1, kBrickRows - 3) * kRowBits));
  for (int i = 0; i < kWindowTries; ++i) {
    const Window window = Pick(kWindows, rng);
    const int x = rng.Between(1, kHalfColumns - window.width);
    const int y = rng.Between(1, kBrickRows - 1 - window.height);
    cut(window.shape << (y * kRowBits + x));
  }
  for (int i = 0; i < kLoopholeTries; ++i) {
    const int x = rng.Below(kHalfColumns);
    const int y = rng.Below(kBrickRows);
    cut(Shape{1} << (y * kRowBits + x));
  }
  return kWholeHalf & ~gaps;
}

}  // namespace

Level Game::GenerateLevel(uint64_t number) {
  Rng rng(number);
  Shape half = 0;
  int bricks = 0;
  while (bricks < kMinBricks || bricks > kMaxBricks) {
    half = DesignHalf(rng);
    bricks = 2 * std::popcount(half);
  }
  Level level;
  for (int y = 0; y < kBrickRows; ++y) level.bricks[y] = kMirrored[RowOf(half, y)];
  return level;
}

}  // namespace gridcade::breakout
