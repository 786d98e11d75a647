#include "bindings/cli/tournament.h"

#include <algorithm>
#include <iostream>
#include <numeric>

#include "agents/eval/agent_names.h"
#include "agents/eval/statistics.h"
#include "agents/eval/tournament.h"
#include "bindings/cli/json.h"
#include "bindings/cli/progress.h"
#include "bindings/cli/results.h"
#include "bindings/cli/table.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

constexpr std::array<std::string_view, 3> kOutcomes = {"wins", "draws", "losses"};

struct LeftOut {
  std::string agent;
  std::string error;
};

struct Standings {
  Schedule schedule;
  std::vector<Entrant> entrants;
  std::vector<Pairing> pairings;
  std::vector<double> ratings;
  std::vector<LeftOut> left_out;

  const std::string& name(size_t entrant) const { return entrants[entrant].name; }
  Options options() const { return WithoutBots(SingleOptions(schedule.options)); }

  // Python's errors go on with a traceback.
  void LeaveOut(const std::string& agent, std::string_view error) {
    left_out.push_back({agent, std::string(error.substr(0, error.find('\n')))});
  }
};

double MeanMargin(const Pairing& pairing) {
  return (MeanScore(pairing.by_side[0]) + MeanScore(pairing.by_side[1])) / 2;
}

int64_t CutOff(const Pairing& pairing) {
  int64_t count = 0;
  for (const auto& matches : pairing.by_side)
    count += std::ranges::count(matches, 1, &Episode::truncated);
  return count;
}

void PrintPairings(const Standings& standings) {
  std::vector<Align> columns(7, Align::kRight);
  columns[0] = columns[1] = Align::kLeft;
  Table table(columns);
  table.Add({"agent", "against", "matches", "wins", "draws", "losses", "mean margin"});
  const double matches = 2.0 * static_cast<double>(standings.schedule.episodes);
  for (const Pairing& pairing : standings.pairings) {
    std::vector<std::string> row = {standings.name(pairing.first), standings.name(pairing.second),
                                    Fixed(matches, 0)};
    for (const Share& share : OutcomesOf(pairing)) {
      row.push_back(Concat(Fixed(100 * static_cast<double>(share.matches) / matches, 0), "% (",
                           Fixed(100 * share.ci95[0], 0), '-', Fixed(100 * share.ci95[1], 0), ')'));
    }
    row.push_back(Fixed(MeanMargin(pairing), 1));
    table.Add(row);
  }
  std::cout << table << "\nThe brackets hold 95% intervals.\n"
            << NoteOn(standings.schedule.game, standings.options());
  int64_t cut_off = 0;
  for (const Pairing& pairing : standings.pairings) cut_off += CutOff(pairing);
  if (cut_off > 0) std::cout << "The step limit cut off " << cut_off << " of the matches.\n";
  std::cout << '\n';
}

void PrintRatings(const Standings& standings) {
  std::vector<size_t> order(standings.entrants.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(-standings.ratings[i], i); });
  Table table({Align::kLeft, Align::kRight, Align::kLeft});
  table.Add({"agent", "rating", ""});
  for (const size_t i : order) {
    const bool sees_all =
        SeesWhatIsHidden(standings.name(i), standings.schedule.game, standings.options());
    table.Add({standings.name(i), Fixed(standings.ratings[i], 0),
               sees_all ? "reads the whole state" : ""});
  }
  std::cout << table;
}

void PrintAsJson(const Standings& standings) {
  const Schedule& schedule = standings.schedule;
  const GameTable& game = FindGame(schedule.game);
  Json agents = Json::array();
  for (size_t i = 0; i < standings.entrants.size(); ++i) {
    agents.push_back({{"agent", standings.name(i)}, {"rating", standings.ratings[i]}});
  }
  Json pairings = Json::array();
  for (const Pairing& pairing : standings.pairings) {
    Json one = {{"agent", standings.name(pairing.first)},
                {"against", standings.name(pairing.second)}};
    const std::array shares = OutcomesOf(pairing);
    for (size_t i = 0; i < shares.size(); ++i) {
      one[std::string(kOutcomes[i])] = {{"matches", shares[i].matches}, {"ci95", shares[i].ci95}};
    }
    one["mean_margin"] = MeanMargin(pairing);
    one["truncated"] = CutOff(pairing);
    pairings.push_back(std::move(one));
  }
  Json left_out = Json::array();
  for (const auto& [agent, error] : standings.left_out) {
    left_out.push_back({{"agent", agent}, {"error", error}});
  }
  Print({{"format_version", 1},
         {"game", game.name},
         {"rules_version", game.description.rules_version},
         {"options", OptionsAsJson(game, standings.options())},
         {"seed", SeedAsJson(schedule.seed)},
         {"episodes", schedule.episodes},
         {"agents", std::move(agents)},
         {"pairings", std::move(pairings)},
         {"left_out", std::move(left_out)}});
}

void PrintMatches(const Standings& standings) {
  std::cout << "agent,against,team,seed,margin,length,truncated,level_id\n";
  for (const Pairing& pairing : standings.pairings) {
    for (const int team : {0, 1}) {
      for (const Episode& match : pairing.by_side[team]) {
        std::cout << CsvText(standings.name(pairing.first)) << ','
                  << CsvText(standings.name(pairing.second)) << ',' << team << ',' << match.seed
                  << ',' << match.score << ',' << match.length << ',' << match.truncated << ','
                  << match.level_id << '\n';
      }
    }
  }
}

void PlayMissingPairings(Standings& standings) {
  const auto matches = static_cast<double>(2 * standings.schedule.episodes);
  for (int first = 0; first < std::ssize(standings.entrants); ++first) {
    for (int second = first + 1; second < std::ssize(standings.entrants); ++second) {
      const auto met = [&](const Pairing& one) {
        return one.first == first && one.second == second;
      };
      if (std::ranges::any_of(standings.pairings, met)) continue;
      ProgressBar bar(Concat(standings.name(first), " against ", standings.name(second)));
      standings.pairings.push_back(PlayPairing(
          standings.schedule, standings.entrants, first, second,
          [&](int64_t finished) { bar.Update(static_cast<double>(finished) / matches); }));
    }
  }
}

// The entrant's earlier matches go with it, so the others are ranked as if it had never entered.
void Remove(Standings& standings, int entrant) {
  standings.entrants.erase(standings.entrants.begin() + entrant);
  std::erase_if(standings.pairings, [&](const Pairing& pairing) {
    return pairing.first == entrant || pairing.second == entrant;
  });
  for (Pairing& pairing : standings.pairings) {
    pairing.first -= pairing.first > entrant;
    pairing.second -= pairing.second > entrant;
  }
}

}  // namespace

void RunTournament(const Arguments& arguments, const Schedule& schedule,
                   std::span<const std::string> agents) {
  Standings standings = {Resolve(schedule)};
  std::vector<std::pair<std::string, std::function<Replies()>>> readers;
  for (const std::string& agent : agents) {
    try {
      const ChosenAgent chosen = arguments.Choose(agent, schedule.game);
      standings.entrants.push_back({agent, chosen.options, chosen.make_player});
      if (chosen.replies) readers.emplace_back(agent, chosen.replies);
    } catch (const std::exception& error) {
      if (!NamesFunction(agent) || !arguments.python) throw;
      standings.LeaveOut(agent, error.what());
    }
  }
  while (true) {
    try {
      PlayMissingPairings(standings);
      break;
    } catch (const EntrantFailed& failure) {
      standings.LeaveOut(standings.name(failure.entrant), failure.what());
      Remove(standings, failure.entrant);
    }
  }
  std::string notes;
  for (const auto& [agent, error] : standings.left_out) {
    notes += Concat("\nLeft out ", agent, ": ", error);
  }
  if (standings.entrants.size() < 2) {
    throw std::invalid_argument("a tournament needs two entrants that can play." + notes);
  }
  standings.ratings = RatingsOf(standings.pairings, static_cast<int>(standings.entrants.size()));
  if (arguments.Has("csv")) {
    PrintMatches(standings);
  } else if (arguments.Has("json")) {
    PrintAsJson(standings);
  } else {
    PrintPairings(standings);
    PrintRatings(standings);
  }
  if (!notes.empty()) std::cerr << notes << '\n';
  for (const auto& [agent, replies] : readers) std::cerr << NoteOn(agent, replies());
}

}  // namespace gridcade::cli
