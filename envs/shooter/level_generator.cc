// A generated level is one wave. Two squadrons enter, each along a line, with one heading or with
// both. Then they come again, each member a column or two to the side.
#include "envs/shooter/shooter.h"

namespace gridcade::shooter {
namespace {

constexpr int kSquadronSize = 6;
constexpr int kRound = 2 * kSquadronSize;
constexpr int kMaxSpacing = 3;  // Columns from where one member enters to where the next does.
constexpr int kMaxShift = 2;
static_assert(kWaveSize == 2 * kRound);

enum Shape : uint8_t {
  kFile,    // All head one way.
  kZip,     // They head left and right in turn.
  kPincer,  // Every second one is the mirror image of the line.
  kNumShapes,
};

}  // namespace

Level Game::GenerateLevel(uint64_t number) {
  Rng rng(number);
  Level level = {.scripted = true};
  for (int first = 0; first < kRound; first += kSquadronSize) {
    const int shape = rng.Below(kNumShapes);
    const int spacing = rng.Between(1, kMaxSpacing);
    const int column = rng.Below(kWidth - kMaxShift - spacing * (kSquadronSize - 1));
    const int heading = rng.Below(2);
    const int side = rng.Below(2);
    for (int member = 0; member < kSquadronSize; ++member) {
      const int odd = member % 2;
      const int place = 2 * (column + member * spacing) + (heading ^ (shape == kZip ? odd : 0));
      const bool mirrored = side ^ (shape == kPincer ? odd : 0);
      const int shift = rng.Between(1, kMaxShift);
      for (const int round : {0, 1}) {
        const int own = place + 2 * shift * round;
        level.wave[round * kRound + first + member] =
            static_cast<uint8_t>(mirrored ? kPlaces - 1 - own : own);
      }
    }
  }
  return level;
}

std::string Game::FormatLevel(const Level& level) {
  std::string text = "// Where enemies enter, in turn, and the way that they head\n";
  for (const int place : level.wave) {
    std::string row(kWidth, '.');
    row[place / 2] = place % 2 ? '<' : '>';
    text += row + '\n';
  }
  return text;
}

}  // namespace gridcade::shooter
