// What `gridcade eval` prints.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agents/eval/statistics.h"
#include "bindings/cli/cli.h"

namespace gridcade::cli {

struct Result {
  Schedule schedule;
  std::string agent;
  std::vector<Episode> episodes;
  Summary summary;
  std::optional<double> normalised;
  Replies replies;
  bool has_brought_options = false;  // A policy brought options that the user has not typed.
};

// A line that counts the unreadable replies. It is empty if there was no reply.
std::string NoteOn(const std::string& agent, Replies replies);

// A line that names the options that a game was played with.
std::string NoteOn(const std::string& game, const Options& options);

void PrintTable(std::span<const Result> results);
void PrintJson(std::span<const Result> results);
// Prints one row for each episode.
void PrintCsv(std::span<const Result> results);

}  // namespace gridcade::cli
