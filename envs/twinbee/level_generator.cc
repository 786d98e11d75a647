// A generated level is two formations that take turns, a lane for the clouds and one for the
// turrets, and the boss's place.
#include "envs/base/text.h"
#include "envs/twinbee/stage.h"
#include "envs/twinbee/twinbee.h"

namespace gridcade::twinbee {
namespace {

constexpr int kLaneReach = 1;

void FillLane(std::span<uint8_t> columns, int reach, Rng& rng) {
  const int middle = DrawColumn(rng, reach + kLaneReach);
  for (uint8_t& column : columns) {
    column = static_cast<uint8_t>(rng.Between(middle - kLaneReach, middle + kLaneReach));
  }
}

}  // namespace

Level Game::GenerateLevel(uint64_t number) {
  Rng rng(number);
  Level level = {.scripted = true};
  for (Formation& formation : level.formations) formation = DrawFormation(rng);
  FillLane(level.cloud_columns, kCloudReach, rng);
  FillLane(level.turret_columns, 0, rng);
  level.boss_column = DrawColumn(rng, kBossReach);
  return level;
}

std::string Game::FormatLevel(const Level& level) {
  constexpr std::array kPatterns = {"snake", "hook", "slash", "echelon", "loop"};
  static_assert(kPatterns.size() == kPaths.size());
  std::string text = "// What a stage sends, in turn, and the columns where it enters\n";
  for (const Formation& formation : level.formations) {
    text += Concat(kPatterns[static_cast<int>(formation.pattern)], ' ',
                   formation.mirrored ? kWidth - 1 - formation.column : formation.column,
                   formation.mirrored ? " mirrored\n" : "\n");
  }
  text += "clouds";
  for (const int column : level.cloud_columns) text += Concat(' ', column);
  text += "\nturrets";
  for (const int column : level.turret_columns) text += Concat(' ', column);
  return Concat(text, "\nboss ", int{level.boss_column}, '\n');
}

}  // namespace gridcade::twinbee
