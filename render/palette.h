// The one palette of every frame: hues in five shades each, and the colours of an explosion.
#pragma once

#include <array>
#include <cstdint>

namespace gridcade {

using Rgb = std::array<uint8_t, 3>;

}  // namespace gridcade

namespace gridcade::render {

using Color = uint8_t;  // An index into kPalette.

inline constexpr int kShades = 5;

// Each hue is the middle of its shades, but for grey, whose shades run from black to white.
inline constexpr Color kBlack = 0;
inline constexpr Color kWhite = kShades - 1;
inline constexpr Color kGrey = kShades / 2;
inline constexpr Color kRed = kGrey + kShades;
inline constexpr Color kOrange = kRed + kShades;
inline constexpr Color kYellow = kOrange + kShades;
inline constexpr Color kLime = kYellow + kShades;
inline constexpr Color kGreen = kLime + kShades;
inline constexpr Color kCyan = kGreen + kShades;
inline constexpr Color kSky = kCyan + kShades;
inline constexpr Color kBlue = kSky + kShades;
inline constexpr Color kViolet = kBlue + kShades;
inline constexpr Color kPink = kViolet + kShades;
inline constexpr Color kSand = kPink + kShades;
inline constexpr Color kBrown = kSand + kShades;
inline constexpr Color kSteel = kBrown + kShades;
inline constexpr Color kSnow = kSteel + kShades;
inline constexpr Color kNight = kSnow + kShades;
inline constexpr Color kFirstFlame = kNight + kShades / 2 + 1;

// These take a hue.
constexpr Color Deep(Color hue) { return hue - 2; }
constexpr Color Dark(Color hue) { return hue - 1; }
constexpr Color Light(Color hue) { return hue + 1; }
constexpr Color Pale(Color hue) { return hue + 2; }

// The next shade down of any colour, if it has one.
constexpr Color Shadowed(Color color) {
  return color < kFirstFlame && color % kShades > 0 ? color - 1 : color;
}

inline constexpr std::array<uint32_t, 6> kFlames = {0xff7f50, 0xff6347, 0xff4500,
                                                    0xff0000, 0xff8c00, 0xffff00};

constexpr Rgb RgbOf(uint32_t hex) {
  return {static_cast<uint8_t>(hex >> 16), static_cast<uint8_t>(hex >> 8),
          static_cast<uint8_t>(hex)};
}

// The entries after the flames are black, and no frame uses them.
inline constexpr std::array<Rgb, 256> kPalette = [] {
  constexpr std::array<uint32_t, kFirstFlame> kHues = {
      0x000000, 0x44464f, 0x888b96, 0xc8cbd4, 0xffffff,  // Grey.
      0x5c0f1c, 0xa81c2c, 0xf03a3e, 0xff7d74, 0xffc2b8,  // Red.
      0x66300c, 0xc05a14, 0xff9226, 0xffbb66, 0xffe0b0,  // Orange.
      0x6b520a, 0xc9a012, 0xffdc2e, 0xfff080, 0xfffac8,  // Yellow.
      0x33520f, 0x64a01e, 0x9ce034, 0xc6f578, 0xe8ffc0,  // Lime.
      0x0e4426, 0x1c8444, 0x34c466, 0x7ce69a, 0xc4f8d0,  // Green.
      0x0a4650, 0x1494a4, 0x2ee0e6, 0x88f4f2, 0xd0fffc,  // Cyan.
      0x143c78, 0x2068b8, 0x3ca0f4, 0x88ccff, 0xcfeaff,  // Sky.
      0x0c1046, 0x1c28a0, 0x3450f4, 0x7c94ff, 0xc0ccff,  // Blue.
      0x2e1458, 0x6030b0, 0x9a5cf4, 0xc098ff, 0xe2d0ff,  // Violet.
      0x64184c, 0xc03c94, 0xff78c8, 0xffaade, 0xffd8f0,  // Pink.
      0x7a6440, 0xbca070, 0xe8d098, 0xf8e8c0, 0xfff8e4,  // Sand.
      0x301c10, 0x5e3a1e, 0x94602e, 0xc08c50, 0xe0b884,  // Brown.
      0x232a3c, 0x445070, 0x7482a8, 0xa8b6d4, 0xdae2f4,  // Steel.
      0x6c7690, 0xb4bed4, 0xe8eef8, 0xf6f9ff, 0xfdfeff,  // Snow.
      0x04040c, 0x080a18, 0x0e1126, 0x181d3a, 0x262d52,  // Night.
  };
  std::array<Rgb, 256> palette{};
  size_t size = 0;
  for (const uint32_t hex : kHues) palette[size++] = RgbOf(hex);
  for (const uint32_t hex : kFlames) palette[size++] = RgbOf(hex);
  return palette;
}();

}  // namespace gridcade::render
