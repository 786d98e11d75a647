// An input is an arena's number, which picks the game, and the text of a level file.
#include <vector>

#include "envs/base/hash.h"
#include "envs/base/text.h"
#include "envs/core/level_text.h"
#include "envs/core/stored_level.h"
#include "tests/fuzz/fuzzing.h"

namespace gridcade::fuzz {
namespace {

using Rows = std::vector<std::u32string>;

constexpr int kSteps = 160;

// Indexed by exits: north is 1, west 2, south 4 and east 8.
constexpr std::u32string_view kStrokes = U" ╵╴┘╷│┐┤╶└─┴┌├┬┼";

void FlipExit(char32_t& cell, size_t exit) {
  const size_t exits = kStrokes.find(cell);
  if (exits != std::u32string_view::npos) cell = kStrokes[exits ^ exit];
}

// One change that a valid level has a fair chance to survive. The rows are equally long.
void Edit(Rows& rows, Rng& rng) {
  const int height = static_cast<int>(rows.size());
  const int width = static_cast<int>(rows[0].size());
  const int x = rng.Below(width);
  const int y = rng.Below(height);
  const int other_x = rng.Below(width);
  const int other_y = rng.Below(height);
  char32_t& cell = rows[y][x];
  switch (rng.Below(9)) {
    case 0:
      cell = rng.Between(' ', '~');
      break;
    case 1:
      cell = rows[other_y][other_x];
      break;
    case 2:
      std::swap(cell, rows[other_y][other_x]);
      break;
    case 3:
      FlipExit(cell, 8);
      FlipExit(rows[y][(x + 1) % width], 2);
      break;
    case 4:
      FlipExit(cell, 4);
      FlipExit(rows[(y + 1) % height][x], 1);
      break;
    case 5:
      rows.insert(rows.begin() + y, rng.Between(1, kMaxSide / 2), std::u32string(rows[y]));
      break;
    case 6:
      rows.erase(rows.begin() + y);
      break;
    case 7:
      for (const int count = rng.Between(1, kMaxSide / 2); auto& row : rows) {
        row.insert(x, count, row[x]);
      }
      break;
    default:
      for (auto& row : rows) row.erase(x, 1);
  }
}

std::string Edited(std::string_view text, std::string_view game, Rng& rng) {
  Rows rows;
  size_t width = 0;
  for (LevelRow& row : ReadLevelRows(text, game)) {
    width = std::max(width, row.cells.size());
    rows.push_back(std::move(row.cells));
  }
  for (auto& row : rows) row.resize(width, U' ');
  Edit(rows, rng);
  return WriteLevelRows(rows, game);
}

void TryStored(const GameTable& game, std::string_view text) {
  std::string upgraded;
  try {
    upgraded = UpgradeStoredLevel(game.name, text);
  } catch (const std::invalid_argument&) {
    return;
  }
  Demand(game.RereadLevel(upgraded) == upgraded, "an upgraded level is canonical");
}

void Try(const GameTable& game, std::string_view text, const Options& format) {
  std::string formatted;
  try {
    formatted = game.RereadLevel(text);
  } catch (const std::invalid_argument&) {
    return;
  }
  Demand(game.RereadLevel(formatted) == formatted, "a level reads back the same");

  Rng rng(HashBytes(text));
  const Options options = {{"layout_text", std::string(text)},
                           {"start_stage", Concat(rng.Between(1, rng.Between(1, kMaxStartStage)))}};
  const auto engine = MakeEngine(game.name, options, format);
  engine->Reset({.seeds = {rng.Next()}});
  Check(*engine);
  Play(*engine, kSteps, rng);
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  Rng rng(seed);
  if (size == 0 || rng.Chance(1, 3)) return LLVMFuzzerMutate(data, size, max_size);
  try {
    const std::string_view input = AsText(data, size);
    const std::string_view game = ArenaOf(input).game->description.name;
    return ReplaceBody(Edited(input.substr(1), game, rng), data, max_size);
  } catch (const std::invalid_argument&) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const std::string_view input = AsText(data, size);
  if (const GameTable& game = *ArenaOf(input).game; game.has_level_files()) {
    Try(game, input.substr(1), FormatFor(input));
    TryStored(game, input.substr(1));
  }
  return 0;
}

}  // namespace gridcade::fuzz
