// Pixel art, written as rows of letters.
#pragma once

#include <stdexcept>
#include <string_view>

#include "render/palette.h"

namespace gridcade::render {

inline constexpr char kSeeThrough = '.';

// Digits 1 to 5 are the shades of the hue that the sprite is drawn in, from deep to pale. A small
// letter is the dark shade of its capital.
constexpr Color ColorOfLetter(char letter, Color hue) {
  if (letter >= '1' && letter <= '5') return Deep(hue) + (letter - '1');
  const bool dark = letter >= 'a';
  const auto shade = [&](Color of) { return dark ? Dark(of) : of; };
  switch (dark ? letter - 'a' + 'A' : letter) {
    case 'K':
      return kBlack;
    case 'W':
      return shade(kWhite);
    case 'R':
      return shade(kRed);
    case 'O':
      return shade(kOrange);
    case 'Y':
      return shade(kYellow);
    case 'G':
      return shade(kGreen);
    case 'C':
      return shade(kCyan);
    case 'B':
      return shade(kBlue);
    case 'P':
      return shade(kPink);
    case 'N':
      return shade(kBrown);
    case 'S':
      return shade(kSteel);
    default:
      throw std::logic_error("a sprite has a letter that names no colour");
  }
}

class Sprite {
 public:
  // `art` has a line break before each row and none after the last. Faulty art doesn't compile.
  consteval explicit Sprite(std::string_view art)
      : art_(art),
        width_(static_cast<int>(art.find('\n', 1)) - 1),
        height_(static_cast<int>(art.size()) / (width_ + 1)) {
    if (art.size() % (width_ + 1) != 0) throw std::logic_error("a sprite's rows differ in length");
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        if (At(x, y) != kSeeThrough) ColorOfLetter(At(x, y), kGrey);
      }
    }
  }

  constexpr int width() const { return width_; }
  constexpr int height() const { return height_; }
  constexpr char At(int x, int y) const { return art_[y * (width_ + 1) + 1 + x]; }

 private:
  std::string_view art_;
  int width_;
  int height_;
};

struct Pose {
  Color hue = kGrey;
  int scale = 1;
  bool flip_x = false;
  bool flip_y = false;
  bool transpose = false;  // Swaps rows and columns, after the flips.
};

}  // namespace gridcade::render
