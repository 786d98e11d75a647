// What an evaluation's episodes add up to.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "agents/evaluation.h"

namespace gridcade {

struct Summary {
  double mean = 0;
  double iqm = 0;
  // Student's t interval of the mean. One episode says nothing of the spread, and has none.
  std::optional<std::array<double, 2>> ci95;
  double mean_length = 0;
  double mean_stages_cleared = 0;
  double truncated_share = 0;
};

// Needs at least one episode. The same episodes always give the same summary.
Summary Summarise(std::span<const Episode> episodes);

// How many standard errors a 95% interval reaches to each side.
double StudentT95(int64_t degrees_of_freedom);

// The mean without the lowest and highest quarters, each rounded down. No score may be NaN.
double InterquartileMean(std::vector<double> scores);

// The 95% interval of a share among independent trials.
std::array<double, 2> WilsonInterval(double share, double trials);

double MeanScore(std::span<const Episode> episodes);

// The expert is slow beside most agents, so the scale comes from at most this many episodes.
inline constexpr int64_t kMaxScaleEpisodes = 1000;

// The mean scores that a normalised score calls 0 and 1.
struct Scale {
  double random = 0;
  double expert = 0;

  // Empty where the expert doesn't beat random.
  std::optional<double> Normalise(std::string_view agent, double mean) const;
};

// Gives the mean score of an agent, by its name, on a schedule.
using MeanOf = std::function<double(const Schedule& schedule, const std::string& agent)>;

// Plays `random` and `expert` on the first episodes of the schedule, with its options.
Scale MeasureScale(Schedule schedule, const MeanOf& mean_of);

}  // namespace gridcade
