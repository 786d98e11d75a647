#include "bindings/cli/results.h"

#include <iostream>
#include <set>

#include "agents/eval/agent_names.h"
#include "bindings/cli/json.h"
#include "bindings/cli/table.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

int RulesVersion(const Result& result) {
  return FindGame(result.schedule.game).description.rules_version;
}

Json OptionsOf(const Result& result) {
  return OptionsAsJson(FindGame(result.schedule.game), SingleOptions(result.schedule.options));
}

std::string IntervalOf(const Summary& summary) {
  if (!summary.ci95) return "-";
  return Concat(Fixed(summary.ci95->front(), 1), " - ", Fixed(summary.ci95->back(), 1));
}

template <class T = int64_t>
std::vector<T> Column(const Result& result, int64_t Episode::* member) {
  std::vector<T> column;
  column.reserve(result.episodes.size());
  for (const Episode& episode : result.episodes) column.push_back(static_cast<T>(episode.*member));
  return column;
}

}  // namespace

std::string NoteOn(const std::string& agent, Replies replies) {
  if (replies.all == 0) return "";
  return Concat(agent, ": ", replies.unreadable, " of ", replies.all,
                " replies were unreadable, and were played as noop\n");
}

std::string NoteOn(const std::string& game, const Options& options) {
  std::string note = Concat("The options of ", game, ':');
  for (const auto& [name, value] : options) {
    note += Concat(' ', name, '=', name == "layout_text" ? "..." : value);
  }
  return note + '\n';
}

void PrintTable(std::span<const Result> results) {
  std::vector<Align> columns(10, Align::kRight);
  columns[0] = columns[1] = Align::kLeft;
  Table table(columns);
  table.Add({"game", "agent", "episodes", "mean", "95% interval", "iqm", "length", "stages",
             "cut off", "normalised"});
  for (const Result& result : results) {
    const Summary& summary = result.summary;
    table.Add({result.schedule.game, result.agent,
               Fixed(static_cast<double>(result.episodes.size()), 0), Fixed(summary.mean, 1),
               IntervalOf(summary), Fixed(summary.iqm, 1), Fixed(summary.mean_length, 0),
               Fixed(summary.mean_stages_cleared, 2), Fixed(100 * summary.truncated_share, 0) + "%",
               result.normalised ? Fixed(*result.normalised, 3) : "-"});
  }
  std::cout << table;
  for (const Result& result : results) std::cout << NoteOn(result.agent, result.replies);
  std::set<std::string> games;
  for (const Result& result : results) {
    const std::string& game = result.schedule.game;
    const Options& options = result.schedule.options;
    if (!games.insert(game).second) continue;
    Options played = WithoutBots(SingleOptions(options));
    played.erase("obs");  // It differs between the rows, and changes no score.
    if (result.has_brought_options && played != WithoutBots(Resolve({game}).options)) {
      std::cout << '\n' << NoteOn(game, played);
    }
    if (!options.contains("opponent")) continue;
    std::cout << "\nA score in " << game
              << " is the team's points less those of its opponent: " << options.at("opponent")
              << '\n';
  }
  std::set<std::string_view> unlimited;
  for (const Result& result : results) {
    if (SeesWhatIsHidden(result.agent, result.schedule.game, result.schedule.options)) {
      unlimited.insert(result.agent);
    }
  }
  if (unlimited.empty()) return;
  std::cout << "\nNothing is hidden from agents that read the whole state: " << ListOf(unlimited)
            << '\n';
}

void PrintJson(std::span<const Result> results) {
  Json list = Json::array();
  for (const Result& result : results) {
    const Summary& summary = result.summary;
    list.push_back({{"game", result.schedule.game},
                    {"rules_version", RulesVersion(result)},
                    {"agent", result.agent},
                    {"sees", WhatAgentSees(result.agent)},
                    {"options", OptionsOf(result)},
                    {"seed", SeedAsJson(result.schedule.seed)},
                    {"episodes", result.episodes.size()},
                    {"mean", summary.mean},
                    {"iqm", summary.iqm},
                    {"ci95", summary.ci95 ? Json(*summary.ci95) : Json()},
                    {"normalised", result.normalised ? Json(*result.normalised) : Json()},
                    {"mean_length", summary.mean_length},
                    {"mean_stages_cleared", summary.mean_stages_cleared},
                    {"truncated_share", summary.truncated_share},
                    {"scores", Column(result, &Episode::score)},
                    {"lengths", Column(result, &Episode::length)},
                    {"seeds", Column(result, &Episode::seed)},
                    {"stages_cleared", Column(result, &Episode::stages_cleared)},
                    {"truncated", Column<bool>(result, &Episode::truncated)},
                    {"level_ids", Column(result, &Episode::level_id)}});
    if (result.replies.all == 0) continue;
    list.back().update(
        {{"replies", result.replies.all}, {"unreadable", result.replies.unreadable}});
  }
  Print({{"format_version", 1}, {"results", std::move(list)}});
}

void PrintCsv(std::span<const Result> results) {
  std::cout << "game,rules_version,agent,episode,seed,score,length,stages_cleared,truncated,"
               "options,level_id,sees\n";
  for (const Result& result : results) {
    std::cerr << NoteOn(result.agent, result.replies);
    const std::string head =
        Concat(result.schedule.game, ',', RulesVersion(result), ',', CsvText(result.agent), ',');
    const std::string options = CsvText(Dump(OptionsOf(result)));
    int64_t number = 0;
    for (const Episode& episode : result.episodes) {
      std::cout << head << number++ << ',' << episode.seed << ',' << episode.score << ','
                << episode.length << ',' << episode.stages_cleared << ',' << episode.truncated
                << ',' << options << ',' << episode.level_id << ',' << WhatAgentSees(result.agent)
                << '\n';
    }
  }
}

}  // namespace gridcade::cli
