#include "render/terminal.h"

#include <utf8/checked.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "envs/base/text.h"
#include "render/font.h"

namespace gridcade::render {
namespace {

constexpr char32_t kUpperHalf = U'▀';
constexpr std::string_view kReset = "\x1b[0m";

// Writes one line, and names a colour only when it changes.
class Pen {
 public:
  explicit Pen(std::string& text) : text_(text) {}

  void Put(char32_t letter, Color ink, Color paper) {
    std::string codes;
    if (letter != U' ') Choose(codes, "38", ink_, ink);
    Choose(codes, "48", paper_, paper);
    if (!codes.empty()) text_.append("\x1b[").append(codes).append("m");
    utf8::append(letter, std::back_inserter(text_));
  }

 private:
  static void Choose(std::string& codes, std::string_view layer, int& present, Color wanted) {
    if (present == wanted) return;
    present = wanted;
    codes.append(codes.empty() ? "" : ";").append(layer).append(";2");
    for (const int part : kPalette[wanted]) codes.append(";").append(std::to_string(part));
  }

  std::string& text_;
  int ink_ = -1;  // A Color, once one has been named.
  int paper_ = -1;
};

}  // namespace

Terminal::Terminal(Size size, Color paper)
    : size_(size), glyphs_(static_cast<size_t>(size.width * size.height), {.paper = paper}) {}

void Terminal::Write(Point at, std::u32string_view text, Color ink) {
  for (const char32_t letter : text) {
    if (bounds().Has(at)) At(at) = {letter, ink, At(at).paper};
    ++at.x;
  }
}

void Terminal::Write(Point at, std::u32string_view text, Color ink, Color paper) {
  Fill({at.x, at.y, static_cast<int>(text.size()), 1}, paper);
  Write(at, text, ink);
}

void Terminal::Write(Point at, std::string_view ascii, Color ink) {
  Write(at, std::u32string(ascii.begin(), ascii.end()), ink);
}

void Terminal::Fill(const Rect& rect, Color paper) {
  const Rect seen = rect.Within(bounds());
  for (int y = seen.y; y < seen.bottom(); ++y) {
    for (int x = seen.x; x < seen.right(); ++x) At({x, y}) = {.paper = paper};
  }
}

void Terminal::Dot(Point at, Color color) {
  if (!Rect{0, 0, size_.width, 2 * size_.height}.Has(at)) return;
  Glyph& glyph = At({at.x, at.y / 2});
  if (glyph.letter != kUpperHalf) glyph.ink = glyph.paper;
  (at.y % 2 == 0 ? glyph.ink : glyph.paper) = color;
  glyph.letter = glyph.ink == glyph.paper ? U' ' : kUpperHalf;
}

std::string Terminal::Ansi(const Status& status) const {
  // The notes use the terminal's own colours, so that they can be read on a light one too.
  const std::array<std::string, 4> notes = {
      Concat("SCORE ", ScoreText(status.score)), Concat("STAGE ", status.stage),
      Concat("LIVES ", int{status.lives}), status.over() ? "GAME OVER" : ""};
  const int num_notes = static_cast<int>(notes.size());
  std::string text;
  for (int y = 0; y < std::max(size_.height, num_notes); ++y) {
    if (y > 0) text += '\n';
    Pen pen(text);
    for (int x = 0; x < size_.width; ++x) {
      const Glyph glyph = y < size_.height ? glyphs_[y * size_.width + x] : Glyph{};
      pen.Put(glyph.letter, glyph.ink, glyph.paper);
    }
    text += kReset;
    if (y < num_notes && !notes[y].empty()) text.append(" ").append(notes[y]).append(kReset);
  }
  return text;
}

}  // namespace gridcade::render
