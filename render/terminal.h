// A grid of coloured characters, and its text in ANSI true colour.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "envs/core/game.h"
#include "render/geometry.h"
#include "render/palette.h"

namespace gridcade::render {

// Whatever falls outside the grid is left out. Every character must be one column wide.
class Terminal {
 public:
  // With a prompt below, this fills the smallest usual terminal.
  static constexpr int kMostLines = 23;

  explicit Terminal(Size size, Color paper = kBlack);

  Rect bounds() const { return {0, 0, size_.width, size_.height}; }

  // Writes over the paper that is there.
  void Write(Point at, std::u32string_view text, Color ink);
  void Write(Point at, std::u32string_view text, Color ink, Color paper);
  void Write(Point at, std::string_view ascii, Color ink);
  void Fill(const Rect& rect, Color paper);
  // Colours half a character: `at.y` counts half lines.
  void Dot(Point at, Color color);

  // The grid, with the score, stage and lives to its right. Each line ends with its colours reset.
  std::string Ansi(const Status& status) const;

 private:
  struct Glyph {
    char32_t letter = U' ';
    Color ink = kWhite;
    Color paper = kBlack;
  };

  Glyph& At(Point at) { return glyphs_[at.y * size_.width + at.x]; }

  Size size_;
  std::vector<Glyph> glyphs_;
};

}  // namespace gridcade::render
