// Matches between agents in a game of two teams, and what their results add up to.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "agents/evaluation.h"

namespace gridcade {

struct Entrant {
  std::string name;
  Options options;  // Only its observation and its actions are taken from them.
  PlayerFactory make_player;
};

// An entrant's player has thrown an error, which is the message.
struct EntrantFailed : std::runtime_error {
  EntrantFailed(int which, const std::exception& error)
      : std::runtime_error(error.what()), entrant(which) {}

  int entrant;
};

// Two entrants' results on the same episodes. They are the first entrant's scores, by its team.
struct Pairing {
  int first;
  int second;
  std::array<std::vector<Episode>, 2> by_side;
};

// Each entrant is shown only the rows of its own team. `progress` counts the matches of both sides.
Pairing PlayPairing(Schedule schedule, std::span<const Entrant> entrants, int first, int second,
                    const Progress& progress = {});

struct Share {
  int64_t matches = 0;
  // Wilson's. The two matches of an episode may be each other's mirror, so they count as one trial.
  std::array<double, 2> ci95{};
};

// The first entrant's wins, draws and losses.
std::array<Share, 3> OutcomesOf(const Pairing& pairing);

// Bradley and Terry's strengths on Elo's scale, with a mean of 1500. A draw is half a win. Each
// pair is given one more draw, so that an entrant that always wins has a finite rating.
std::vector<double> RatingsOf(std::span<const Pairing> pairings, int num_entrants);

}  // namespace gridcade
