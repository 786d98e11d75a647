#include "envs/core/mix.h"

#include <algorithm>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade {
namespace {

constexpr int kMaxGames = 64;

}  // namespace

GameMix::GameMix(std::string_view names) {
  if (std::ranges::count(names, '+') >= kMaxGames) {
    throw std::invalid_argument(Concat("a batch takes up to ", kMaxGames, " games"));
  }
  for (const std::string_view name : Split(names, '+')) games_.push_back(&FindGame(name));
}

std::string GameMix::name(int first_slot) const {
  std::string names;
  for (int i = 0; i < size(); ++i) names += Concat(i > 0 ? "+" : "", (*this)[first_slot + i].name);
  return names;
}

std::string GameMix::id() const {
  std::string ids;
  for (const GameEntry* game : games_) ids += Concat(ids.empty() ? "" : "+", game->id());
  return ids;
}

std::vector<EnvSettings> GameMix::Read(Options options) const {
  if (size() > 1) options.try_emplace("common", "true");
  std::vector<EnvSettings> all;
  Options canonical;
  for (const GameEntry* game : games_) {
    all.push_back(ReadSettings(*game, options));
    canonical.merge(all.back().options);
  }
  if (size() > 1 && !all.front().obs.common) {
    throw std::invalid_argument("common is false, but several games need the common spaces");
  }
  for (EnvSettings& settings : all) settings.options = canonical;
  return all;
}

}  // namespace gridcade
