// A font of 5 x 7 pixels. It has digits, capitals and the small letters of the game-over screen;
// other small letters are drawn as capitals, and anything else as a space.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "render/canvas.h"

namespace gridcade::render {

inline constexpr int kGlyphWidth = 5;
inline constexpr int kGlyphHeight = 7;

enum class Align { kLeft, kCentre, kRight };

struct TextStyle {
  Color color = kWhite;
  int scale = 1;
  Align align = Align::kLeft;
  bool outlined = false;  // A black outline helps on a busy background.
};

constexpr int TextWidth(std::string_view text, int scale) {
  return (static_cast<int>(text.size()) * (kGlyphWidth + 1) - 1) * scale;
}

// `at` is on the top edge of the text.
void Write(Canvas& canvas, std::string_view text, Point at, const TextStyle& style = {});

// At least five digits, unless it is negative.
std::string ScoreText(int64_t score);

}  // namespace gridcade::render
