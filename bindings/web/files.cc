#include "bindings/web/files.h"

#include <stdexcept>
#include <vector>

#include "envs/base/errors.h"
#include "envs/base/text.h"
#include "envs/core/level_text.h"

namespace gridcade::web {
namespace {

const GameTable* GameOfLevel(const std::string& path, const GameTable& shown) {
  const std::string text = ReadFile(path, kMaxLevelBytes);
  std::vector<std::string_view> names;
  for (const GameTable& game : AllGames()) {
    if (!game.newest() || !game.has_level_files()) continue;
    std::string header = WriteLevelRows({}, game.description.name);
    header.pop_back();  // A file's lines may end in other ways.
    if (text.find(header) != text.npos) return &game;
    names.push_back(game.name);
  }
  if (shown.has_level_files()) return &shown;
  throw BadFile(Concat("can't use ", path, " as a level: ", shown.name,
                       " has no level files; first choose one of ", ListOf(names)));
}

}  // namespace

learn::SharedPolicy LoadAnyPolicy(const std::string& path, const GameTable& shown) {
  std::vector<const GameTable*> games = {&shown};
  for (const GameTable& game : AllGames()) {
    if (&game != &shown) games.push_back(&game);
  }
  for (;; games.erase(games.begin())) {
    try {
      return learn::LoadPolicy(path, games.front()->description);
    } catch (const BadFile&) {
      throw;
    } catch (const std::invalid_argument&) {  // It is another game's.
      if (games.size() == 1) throw;
    }
  }
}

const GameTable& CheckLevelFile(const std::string& path, const GameTable& shown) {
  const GameTable& game = *GameOfLevel(path, shown);
  // The value "none" would mean that there is no file, so a file of that name needs a path.
  ReadSettings(game, {{"layout", Folded(path) == "none" ? "./" + path : path}});
  return game;
}

}  // namespace gridcade::web
