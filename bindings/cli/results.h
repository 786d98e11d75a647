// What `gridcade eval` prints.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agents/eval/statistics.h"

namespace gridcade::cli {

struct Result {
  Schedule schedule;
  std::string agent;
  std::vector<Episode> episodes;
  Summary summary;
  std::optional<double> normalised;
};

void PrintTable(std::span<const Result> results);
void PrintJson(std::span<const Result> results);
// One row an episode.
void PrintCsv(std::span<const Result> results);

}  // namespace gridcade::cli
