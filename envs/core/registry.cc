#include "envs/core/registry.h"

#include <stdexcept>
#include <vector>

#include "envs/base/text.h"
#include "envs/core/game_slots.h"
#include "envs/core/game_types.h"

namespace gridcade {
namespace {

template <AnyGame G>
GameEntry EntryFor() {
  static_assert(G::kDescription.num_channels() <= kMaxChannels);
  static_assert(G::kDescription.gauges.size() <= kMaxGauges);
  GameEntry entry{
      G::kDescription,
      [](const EnvSettings& settings, PainterFactory painter) -> std::unique_ptr<Slots> {
        return std::make_unique<GameSlots<G>>(settings, painter);
      }};
  if constexpr (GameWithLevels<G>) {
    entry.level_text = [](uint64_t number) { return G::FormatLevel(G::GenerateLevel(number)); };
    entry.reread_level = [](std::string_view text) { return G::FormatLevel(G::ParseLevel(text)); };
    entry.built_in_level = G::BuiltInLevel();
  }
  return entry;
}

template <class... Games>
struct Entries {
  static std::span<const GameEntry> Get() {
    static const std::array<GameEntry, sizeof...(Games)> entries = {EntryFor<Games>()...};
    return entries;
  }
};

}  // namespace

std::string GameEntry::id() const {
  return Concat("Gridcade/", description.title, "-v", description.rules_version);
}

std::span<const GameEntry> AllGames() { return GamesIn<Entries>::Get(); }

std::vector<Named> ChannelsOf(const Description& game) {
  std::vector<Named> channels(game.channels.begin(), game.channels.end());
  channels.push_back({"gauges", "one bar a row, from the left, for each of the game's gauges"});
  return channels;
}

std::string ActionsOf(const Description& game) {
  return Concat(game.name, " has actions 0-", game.num_actions() - 1, " (", ListOf(game.actions),
                ")");
}

const GameEntry& FindGame(std::string_view name) {
  std::vector<std::string_view> names;
  for (const GameEntry& game : AllGames()) {
    if (game.description.name == name || game.id() == name) return game;
    names.push_back(game.description.name);
  }
  throw std::invalid_argument(
      Concat("there is no game '", name, "'; the games are: ", ListOf(names)));
}

}  // namespace gridcade
