#include "agents/eval/statistics.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "agents/scripted/expert.h"

namespace gridcade {
namespace {

// Doubles add whole numbers exactly, so no mean here depends on the order of its sum.
Eigen::ArrayXd Column(std::span<const Episode> episodes, int64_t Episode::* member) {
  return Eigen::ArrayXd::NullaryExpr(std::ssize(episodes), [&](Eigen::Index i) {
    return static_cast<double>(episodes[i].*member);
  });
}

std::optional<std::array<double, 2>> IntervalOfMean(const Eigen::ArrayXd& scores) {
  if (scores.size() < 2) return std::nullopt;
  const double mean = scores.mean();
  const auto count = static_cast<double>(scores.size());
  double squares = 0;  // A vectorised sum's order would differ between processors.
  for (const double score : scores) squares += (score - mean) * (score - mean);
  const double reach = StudentT95(scores.size() - 1) * std::sqrt(squares / (count - 1) / count);
  return {{mean - reach, mean + reach}};
}

}  // namespace

double StudentT95(int64_t degrees_of_freedom) {
  if (degrees_of_freedom < 1) throw std::invalid_argument("t needs a degree of freedom");
  constexpr std::array kFirst = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646};
  if (degrees_of_freedom <= std::ssize(kFirst)) return kFirst[degrees_of_freedom - 1];
  // Fisher's series in the inverse of the degrees, which is within 0.0001 from here on.
  const double x = 1 / static_cast<double>(degrees_of_freedom);
  return 1.959964 + x * (2.372271 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

double InterquartileMean(std::vector<double> scores) {
  std::ranges::sort(scores);
  const auto middle =
      std::span(scores).subspan(scores.size() / 4, scores.size() - scores.size() / 4 * 2);
  return std::accumulate(middle.begin(), middle.end(), 0.0) / static_cast<double>(middle.size());
}

std::array<double, 2> WilsonInterval(double share, double trials) {
  constexpr double kZ = 1.959964;
  const double pull = kZ * kZ / trials;
  const double middle = (share + pull / 2) / (1 + pull);
  const double reach = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
  return {std::max(middle - reach, 0.0), std::min(middle + reach, 1.0)};
}

double MeanScore(std::span<const Episode> episodes) {
  return Column(episodes, &Episode::score).mean();
}

Summary Summarise(std::span<const Episode> episodes) {
  if (episodes.empty()) throw std::invalid_argument("there are no episodes to summarise");
  const Eigen::ArrayXd scores = Column(episodes, &Episode::score);
  return {.mean = scores.mean(),
          .iqm = InterquartileMean({scores.begin(), scores.end()}),
          .ci95 = IntervalOfMean(scores),
          .mean_length = Column(episodes, &Episode::length).mean(),
          .mean_stages_cleared = Column(episodes, &Episode::stages_cleared).mean(),
          .truncated_share = Column(episodes, &Episode::truncated).mean()};
}

std::optional<double> Scale::Normalise(std::string_view agent, double mean) const {
  if (expert <= random) return std::nullopt;
  // These two define the scale, also when they played more episodes than it was measured on.
  if (agent == "random") return 0;
  if (agent == "expert") return 1;
  return (mean - random) / (expert - random);
}

Scale MeasureScale(Schedule schedule, const MeanOf& mean_of) {
  if (!HasExpert(FindGame(schedule.game).description)) return {};
  schedule.episodes = std::min(schedule.episodes, kMaxScaleEpisodes);
  return {mean_of(schedule, "random"), mean_of(schedule, "expert")};
}

}  // namespace gridcade
