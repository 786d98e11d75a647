#include "envs/core/seating.h"

#include <array>
#include <cstring>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade {
namespace {

BotMakers bot_makers{};

const BotMakers& Makers() {
  if (!bot_makers.make) {
    throw std::invalid_argument("an opponent or a teammate needs a call of OfferBots first");
  }
  return bot_makers;
}

Bot BotFor(const char* option, const std::optional<std::string>& agent, const GameTable& game,
           const FieldShape& field, const EnvSettings& settings) {
  if (!agent) return nullptr;
  try {
    return Makers().make(*agent, game, field, settings.sticky_actions);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(Concat(option, ": ", error.what()));
  }
}

}  // namespace

void SetBotMakers(const BotMakers& makers) { bot_makers = makers; }

Options WithOpponent(const GameTable& game, Options options) {
  if (game.description.teams > 1) options.try_emplace("opponent", Makers().default_agent(game));
  return options;
}

Options ForOneSeat(const GameTable& game, Options options) {
  if (game.description.team_size > 1) options.try_emplace("teammate", Makers().default_agent(game));
  return WithOpponent(game, std::move(options));
}

Options WithoutBots(Options options) {
  options.erase("opponent");
  options.erase("teammate");
  return options;
}

int RowsOfMatch(const GameTable& game, const Options& options) {
  if (game.description.num_players() == 1) return 1;
  return ReadSettings(game, options).rows;
}

Seating::Seating(const GameTable& game, const FieldShape& field, const EnvSettings& settings)
    : game_(game),
      rows_(settings.rows),
      obs_(settings.obs),
      teammate_(BotFor("teammate", settings.teammate, game, field, settings)),
      opponent_(BotFor("opponent", settings.opponent, game, field, settings)) {}

uint64_t Seating::Step(const StepOptions& options, const SlotRange& slots) const {
  const int players = game_.description.num_players();
  uint64_t had_ended = 0;
  for (int first = 0; first < slots.count; first += rows_) {
    std::byte* const bytes = slots.first + first * slots.stride;
    const SlotRef match = game_.layout.At(bytes);
    std::array<float, kMaxPlayers> rewards{};
    if (HasEnded(options, match)) [[unlikely]] {
      had_ended |= uint64_t{FirstBits(rows_)} << first;
    } else {
      std::array<Action, kMaxPlayers> actions;
      for (int seat = 0; seat < rows_; ++seat) actions[seat] = slots.actions[first + seat];
      if (rows_ < players) AskBots(match, actions.data());
      game_.match.step(options, bytes, actions.data(), rewards.data());
      for (int seat = 1; seat < rows_; ++seat) Seat(bytes, seat, bytes + seat * slots.stride);
    }
    for (int seat = 0; seat < rows_; ++seat) {
      slots.reward[first + seat] = rewards[seat];
      slots.terminated[first + seat] = IsTerminated(options, match);
      slots.truncated[first + seat] = IsOutOfSteps(options, match);
    }
  }
  return had_ended;
}

void Seating::Seat(const void* from, int seat, void* slot) const {
  if (from != slot) std::memcpy(slot, from, game_.layout.bytes);
  game_.match.take_seat(game_.layout.At(slot).state, seat);
}

// The bots' draws take nothing from either generator, and depend only on what a snapshot holds.
void Seating::AskBots(const SlotRef& slot, Action* actions) const {
  const uint64_t seed = DeriveSeed(Rng(slot.header.stream).Next(), slot.status.steps);
  const Sight sight = {obs_.view, obs_.hidden, Flickers(obs_.flicker, slot)};
  for (int seat = rows_, players = game_.description.num_players(); seat < players; ++seat) {
    Rng own(DeriveSeed(seed, seat));
    game_.match.take_seat(slot.state, seat);
    const Bot& bot = seat < game_.description.team_size ? teammate_ : opponent_;
    actions[seat] = bot(slot.state, slot.status, sight, own);
  }
  game_.match.take_seat(slot.state, 0);
}

}  // namespace gridcade
