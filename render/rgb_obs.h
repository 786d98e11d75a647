// The small image of obs="rgb". It is drawn at one byte a pixel, in a form that plain shifts and
// masks turn into red, green and blue, so that writing it out needs no look-up and vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "envs/base/platform.h"
#include "envs/obs/format.h"
#include "envs/spaces/description.h"
#include "render/geometry.h"
#include "render/palette.h"

namespace gridcade::render {

// Three bits of red, three of green and two of blue.
enum class Ink : uint8_t {};

constexpr Ink InkOf(Color color) {
  const Rgb rgb = kPalette[color];
  return static_cast<Ink>((rgb[0] & 0xe0) | (rgb[1] >> 5 << 2) | (rgb[2] >> 6));
}

// A square of 4 x 4 pixels, a hexadecimal digit a row from the top. The high bit is at the left.
using Stamp = uint16_t;
inline constexpr int kStampSide = 4;
inline constexpr Stamp kFullStamp = 0xffff;

// The pixels of a field whose cells are stamps.
constexpr Size StampedSize(const FieldShape& field) {
  return {field.width * kStampSide, field.height * kStampSide};
}

// The cells that get one stamp in one ink. `row_at(y)` is a BitRow.
template <Stamp Shape, class RowAt>
struct StampedCells {
  static constexpr Stamp kShape = Shape;
  RowAt row_at;
  Ink ink;
};

template <Stamp Shape, class RowAt>
StampedCells<Shape, RowAt> CellLayer(RowAt row_at, Ink ink) {
  return {row_at, ink};
}

class RgbObs {
 public:
  static constexpr int kMinSide = 64;  // What the usual networks for Atari games need.
  static constexpr int kGaugeHeight = 2;
  static constexpr int kMaxFieldSide = kMaxSide * kStampSide;

  // The whole image has the field at the top left, and a strip of gauges at the bottom.
  static constexpr Size SizeFor(Size field) {
    return {std::max(field.width, kMinSide), std::max(field.height + kGaugeHeight, kMinSide)};
  }

  // Starts black. No side of `field` may be above kMaxFieldSide.
  explicit RgbObs(Size field) : field_(field), size_(SizeFor(field)) {
    std::memset(pixels_.data(), 0, size_.width * size_.height);
  }

  // These three leave out whatever falls outside the field.
  void Dot(Point at, Ink ink) {
    if (field().Has(at)) *PixelAt(at) = ink;
  }
  void Fill(const Rect& rect, Ink ink) { FillUnclipped(rect.Within(field()), ink); }
  void Draw(Point corner, Stamp stamp, Ink ink) {
    if (corner.x < 0 || corner.y < 0 || corner.x + kStampSide > field_.width ||
        corner.y + kStampSide > field_.height) [[unlikely]] {
      return DrawAtEdge(corner, stamp, ink);
    }
    Ink* to = PixelAt(corner);
    for (int row = 0; row < kStampSide; ++row, to += size_.width) {
      uint32_t line;
      std::memcpy(&line, to, sizeof line);
      line = Blend(line, MaskOf(stamp, row), ink);
      std::memcpy(to, &line, sizeof line);
    }
  }

  // Covers a field that has kStampSide pixels a cell with `ground`, and then with each CellLayer.
  // It must come before anything else is drawn.
  template <class... Layers>
  void DrawCells(Ink ground, const Layers&... layers) {
    const int stride = size_.width;
    const int columns = field_.width / kStampSide;
    const int rows = field_.height / kStampSide;
    // Blocks go from right to left, so that what a row's last one writes past its end is redrawn.
    for (int x = (columns - 1) / kQuadCells * kQuadCells; x >= 0; x -= kQuadCells) {
      const Quad inside = QuadMask(FirstBits(columns) >> x);
      Ink* to = PixelAt({x * kStampSide, 0});
      for (int y = 0; y < rows; ++y) {
        Block block;
        block.fill(Quad{} + FourOf(ground));
        (Cover<Layers::kShape>(block, QuadMask(layers.row_at(y) >> x), layers.ink), ...);
        for (const Quad line : block) {
          const Quad kept = line & inside;
          std::memcpy(to, &kept, sizeof kept);
          to += stride;
        }
      }
    }
  }

  // Shows `value` out of `max` as one of `count` bars.
  void Gauge(int gauge, int count, int value, int max);

  std::span<const Ink> pixels() const {
    return std::span(pixels_).first(size_.width * size_.height);
  }

 private:
  static constexpr int kQuadCells = 4;
  using Quad = Simd<uint32_t, 16>;  // One line of pixels of four cells.
  using Block = std::array<Quad, kStampSide>;

  static constexpr auto kCellMasks = [] {
    std::array<std::array<uint32_t, 4>, 16> masks{};
    for (int cells = 0; cells < 16; ++cells) {
      for (int i = 0; i < 4; ++i) masks[cells][i] = (cells >> i & 1) != 0 ? ~0U : 0;
    }
    return masks;
  }();

  static constexpr uint32_t FourOf(Ink ink) { return static_cast<uint32_t>(ink) * 0x01010101U; }
  // The product moves each bit of the row to the top of a byte, the leftmost to the lowest byte.
  static constexpr uint32_t MaskOf(Stamp stamp, int row) {
    const uint32_t bits = stamp >> (kStampSide * (kStampSide - 1 - row)) & 0xf;
    return ((bits * 0x80402010U & 0x80808080U) >> 7) * 0xff;
  }
  static Quad QuadMask(BitRow cells) { return std::bit_cast<Quad>(kCellMasks[cells % 16]); }
  template <class Word>
  static Word Blend(Word under, Word mask, Ink ink) {
    return (under & ~mask) | (mask & FourOf(ink));
  }
  template <Stamp Shape>
  static void Cover(Block& block, Quad chosen, Ink ink) {
    for (int row = 0; row < kStampSide; ++row) {
      block[row] = Blend(block[row], chosen & MaskOf(Shape, row), ink);
    }
  }

  Rect field() const { return {0, 0, field_.width, field_.height}; }
  Ink* PixelAt(Point at) { return &pixels_[at.y * size_.width + at.x]; }
  void FillUnclipped(const Rect& rect, Ink ink);
  void DrawAtEdge(Point corner, Stamp stamp, Ink ink);

  Size field_;
  Size size_;
  alignas(32) std::array<Ink, kMaxFieldSide*(kMaxFieldSide + kGaugeHeight)> pixels_;
};

// Writes three values a pixel, in one layout and type.
using WriteImage = void (*)(std::span<const Ink> pixels, uint8_t* out);

WriteImage PortableImageWriter(const ObsOptions& options);
// The portable code if the CPU has no AVX2 or GRIDCADE_PORTABLE is set in the environment.
WriteImage FastestImageWriter(const ObsOptions& options);

}  // namespace gridcade::render
