// The small image of obs="rgb". It is drawn at one byte a pixel, in a form that plain shifts and
// masks turn into red, green and blue, so that writing it out needs no look-up and vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "envs/core/description.h"
#include "envs/core/options.h"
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

class Thumbnail {
 public:
  static constexpr int kMinSide = 64;  // What the usual networks for Atari games need.
  static constexpr int kGaugeHeight = 2;
  static constexpr int kMaxFieldSide = kMaxSide * kStampSide;

  // Of the whole image: the field at the top left, and a strip of gauges at the bottom.
  static constexpr Size SizeFor(Size field) {
    return {std::max(field.width, kMinSide), std::max(field.height + kGaugeHeight, kMinSide)};
  }

  // Starts black. No side of `field` may be above kMaxFieldSide.
  explicit Thumbnail(Size field) : field_(field), size_(SizeFor(field)) {
    std::memset(pixels_.data(), 0, size_.width * size_.height + kSlack);
  }

  // These two leave out whatever falls outside the field.
  void Fill(const Rect& rect, Ink ink) { FillUnclipped(rect.Within(field()), ink); }
  void Draw(Point corner, Stamp stamp, Ink ink) {
    if (corner.x < 0 || corner.y < 0 || corner.x + kStampSide > field_.width ||
        corner.y + kStampSide > field_.height) [[unlikely]] {
      return DrawAtEdge(corner, stamp, ink);
    }
    Ink* to = PixelAt(corner);
    for (int row = 0; row < kStampSide; ++row, to += size_.width) {
      Blend(to, MaskOf(stamp, row), FourOf(ink));
    }
  }

  // Stamps each set cell of a field that has kStampSide pixels a cell. `row_at(y)` is a BitRow.
  template <Stamp Shape>
  void DrawCells(const auto& row_at, Ink ink) {
    const int stride = size_.width;
    const int width = field_.width;
    const int rows = field_.height / kStampSide;
    for (int y = 0; y < rows; ++y) {
      BitRow cells = row_at(y) & FirstBits(width / kStampSide);
      for (Ink* to = PixelAt({0, y * kStampSide}); cells != 0; cells >>= 4, to += sizeof(Quad)) {
        Quad chosen;
        std::memcpy(&chosen, &kCellMasks[cells % 16], sizeof chosen);
        for (int row = 0; row < kStampSide; ++row) {
          if (MaskOf(Shape, row) != 0) {
            Blend(to + row * stride, chosen & MaskOf(Shape, row), FourOf(ink));
          }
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
  using Quad [[gnu::vector_size(16)]] = uint32_t;  // One row of pixels of four cells.
  // The last Quad of a row may run past its end, where it changes nothing.
  static constexpr int kSlack = sizeof(Quad);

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
  template <class Word>
  static void Blend(Ink* to, Word mask, uint32_t inks) {
    Word word;
    std::memcpy(&word, to, sizeof word);
    word = (word & ~mask) | (mask & inks);
    std::memcpy(to, &word, sizeof word);
  }

  Rect field() const { return {0, 0, field_.width, field_.height}; }
  Ink* PixelAt(Point at) { return &pixels_[at.y * size_.width + at.x]; }
  void FillUnclipped(const Rect& rect, Ink ink);
  void DrawAtEdge(Point corner, Stamp stamp, Ink ink);

  Size field_;
  Size size_;
  alignas(32) std::array<Ink, kMaxFieldSide*(kMaxFieldSide + kGaugeHeight) + kSlack> pixels_;
};

// Writes three values a pixel, in one layout and type.
using WriteImage = void (*)(std::span<const Ink> pixels, uint8_t* out);

WriteImage PortableImageWriter(const ObsOptions& options);
// The portable code if the CPU has no AVX2 or GRIDCADE_PORTABLE is set in the environment.
WriteImage FastestImageWriter(const ObsOptions& options);

}  // namespace gridcade::render
