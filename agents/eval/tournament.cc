#include "agents/eval/tournament.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "agents/eval/statistics.h"

namespace gridcade {
namespace {

// One team's player, with an engine of its own that follows the matches and is never stepped.
class Side {
 public:
  Side(std::span<const Entrant> entrants, int entrant, int team, const Engine& whole,
       PainterFactory make_painter) try
      : entrant_(entrant),
        first_seat_(team * whole.game().team_size),
        engine_(whole.entry().name, whole.num_envs() / 2, OptionsOf(entrants[entrant], whole),
                make_painter, whole.game().team_size),
        player_(entrants[entrant].make_player(engine_)),
        actions_(engine_.num_envs()) {
  } catch (const std::exception& error) {
    throw EntrantFailed(entrant, error);
  }

  // `row` counts the team's players in all matches.
  void StartEpisode(int row, uint64_t seed) {
    player_->StartEpisode(row, DeriveSeed(seed, first_seat_));
  }

  void Act(const Engine& whole, std::span<Action> actions) {
    engine_.Mirror(whole, first_seat_);
    try {
      player_->Act(actions_, {});
    } catch (const std::exception& error) {
      throw EntrantFailed(entrant_, error);
    }
    for (int row = 0, size = engine_.rows(); row < engine_.num_envs(); ++row) {
      actions[row / size * whole.rows() + first_seat_ + row % size] =
          engine_.OwnAction(row, actions_[row]);
    }
  }

 private:
  static Options OptionsOf(const Entrant& entrant, const Engine& whole) {
    Options own = WithoutBots(entrant.options);
    for (const auto& option : PlayOptions(own)) own.erase(option.first);
    own.merge(PlayOptions(whole.settings().options));
    return own;
  }

  int entrant_;
  int first_seat_;
  Engine engine_;
  std::unique_ptr<Player> player_;
  std::vector<Action> actions_;
};

class BothSides final : public Player {
 public:
  BothSides(std::span<const Entrant> entrants, int first, int second, Engine& whole,
            PainterFactory make_painter)
      : whole_(whole),
        sides_{{{entrants, first, 0, whole, make_painter},
                {entrants, second, 1, whole, make_painter}}} {}

  void StartEpisode(int slot, uint64_t seed) override {
    const int size = whole_.game().team_size;
    sides_[slot / size % 2].StartEpisode(slot / whole_.rows() * size + slot % size, seed);
  }
  void Act(std::span<Action> actions, const Poll& poll) override {
    if (poll) poll();  // What this throws is no entrant's fault.
    for (Side& side : sides_) side.Act(whole_, actions);
  }

 private:
  const Engine& whole_;
  std::array<Side, 2> sides_;
};

}  // namespace

Pairing PlayPairing(Schedule schedule, std::span<const Entrant> entrants, int first, int second,
                    const Progress& progress) {
  schedule.options = PlayOptions(schedule.options);
  schedule.plays_every_seat = true;
  Pairing pairing = {first, second};
  for (const int side : {0, 1}) {
    const PlayerFactory make_player = [&](Engine& engine) {
      return std::make_unique<BothSides>(entrants, side == 0 ? first : second,
                                         side == 0 ? second : first, engine, schedule.make_painter);
    };
    pairing.by_side[side] = Evaluate(schedule, make_player, [&](int64_t finished) {
      if (progress) progress(side * schedule.episodes + finished);
    });
  }
  for (Episode& episode : pairing.by_side[1]) episode.score = -episode.score;
  return pairing;
}

std::array<Share, 3> OutcomesOf(const Pairing& pairing) {
  std::array<Share, 3> shares;
  for (const auto& episodes : pairing.by_side) {
    for (const Episode& episode : episodes) {
      ++shares[episode.score > 0 ? 0 : episode.score == 0 ? 1 : 2].matches;
    }
  }
  const auto trials = static_cast<double>(pairing.by_side[0].size());
  for (Share& share : shares) {
    share.ci95 = WilsonInterval(static_cast<double>(share.matches) / (2 * trials), trials);
  }
  return shares;
}

// Zermelo's iteration.
std::vector<double> RatingsOf(std::span<const Pairing> pairings, int num_entrants) {
  constexpr int kRounds = 20'000;
  constexpr double kMeanRating = 1500;
  constexpr double kTenfoldOdds = 400;
  std::vector<double> wins(num_entrants);
  std::vector<double> played;
  for (const Pairing& pairing : pairings) {
    const auto [won, drawn, lost] = OutcomesOf(pairing);
    const double halves = static_cast<double>(drawn.matches + 1) / 2;
    wins[pairing.first] += static_cast<double>(won.matches) + halves;
    wins[pairing.second] += static_cast<double>(lost.matches) + halves;
    played.push_back(static_cast<double>(won.matches + drawn.matches + lost.matches + 1));
  }
  std::vector<double> strengths(num_entrants, 1);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<double> sums(num_entrants);
    for (size_t i = 0; i < pairings.size(); ++i) {
      const double term =
          played[i] / (strengths[pairings[i].first] + strengths[pairings[i].second]);
      sums[pairings[i].first] += term;
      sums[pairings[i].second] += term;
    }
    std::ranges::transform(wins, sums, strengths.begin(), std::divides());
  }
  std::vector<double> ratings;
  ratings.reserve(strengths.size());
  for (const double strength : strengths) ratings.push_back(kTenfoldOdds * std::log10(strength));
  const double mean = std::reduce(ratings.begin(), ratings.end()) / num_entrants;
  for (double& rating : ratings) rating += kMeanRating - mean;
  return ratings;
}

}  // namespace gridcade
