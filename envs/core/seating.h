// Who plays each seat of a game of several players. The first seats are a match's rows: slots that
// lie side by side, and whose actions the caller gives. Built-in agents, called bots here, play the
// rest. The match is stepped in its first row, and then copied to the others.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "envs/core/options.h"

namespace gridcade {

// Gives the game's own action for the state's seat. Several threads may call it at once.
using Bot =
    std::function<Action(const void* state, const Status& status, const Sight& sight, Rng& rng)>;

// How the agents, on which an engine does not depend, plug in. OfferBots sets them.
struct BotMakers {
  // Throws std::invalid_argument if there is no such agent.
  Bot (*make)(const std::string& agent, const GameTable& game, const FieldShape& field,
              Probability sticky_actions);
  std::string_view (*default_agent)(const GameTable& game);
};
void SetBotMakers(const BotMakers& makers);

// The game's default agent becomes the opponent, and for one seat the teammate, unless given.
Options WithOpponent(const GameTable& game, Options options);
Options ForOneSeat(const GameTable& game, Options options);
// Every seat is then a row.
Options WithoutBots(Options options);

// The rows of a match, which is 1 in a game of one player.
int RowsOfMatch(const GameTable& game, const Options& options);

class Seating {
 public:
  Seating(const GameTable& game, const FieldShape& field, const EnvSettings& settings);

  int rows() const { return rows_; }

  // A StepRange whose slots are whole matches.
  uint64_t Step(const StepOptions& options, const SlotRange& slots) const;
  // Makes `slot` that seat's copy of the match in `from`, which may be the same slot.
  void Seat(const void* from, int seat, void* slot) const;

 private:
  void AskBots(const SlotRef& slot, Action* actions) const;

  const GameTable& game_;
  int rows_;
  ObsOptions obs_;  // A bot sees no more than a row does.
  Bot teammate_;
  Bot opponent_;
};

}  // namespace gridcade
