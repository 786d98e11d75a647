#include "agents/eval/statistics.h"

#include <Eigen/Core>
#include <algorithm>
#include <stdexcept>

#include "agents/scripted/strategy.h"

namespace gridcade {
namespace {

// Doubles add whole numbers exactly, so no mean here depends on the order of its sum.
Eigen::ArrayXd Column(std::span<const Episode> episodes, int64_t Episode::* member) {
  return Eigen::ArrayXd::NullaryExpr(std::ssize(episodes), [&](Eigen::Index i) {
    return static_cast<double>(episodes[i].*member);
  });
}

double InterquartileMean(Eigen::ArrayXd scores) {
  std::sort(scores.begin(), scores.end());
  const Eigen::Index quarter = scores.size() / 4;
  return scores.segment(quarter, scores.size() - 2 * quarter).mean();
}

std::array<double, 2> BootstrapInterval(const Eigen::ArrayXd& scores, const Poll& poll) {
  // Fewer resamples for a long list, whose interval is narrow anyway.
  constexpr int kLongList = 20'000;
  const auto count = static_cast<int>(scores.size());
  Eigen::ArrayXd means(count > kLongList ? 1'000 : 10'000);
  Rng rng;
  for (double& mean : means) {
    if (poll) poll();
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += scores[rng.Below(count)];
    mean = sum / count;
  }
  std::sort(means.begin(), means.end());
  const Eigen::Index tail = means.size() / 40;  // 2.5% on each side.
  return {means[tail], means[means.size() - 1 - tail]};
}

}  // namespace

double MeanScore(std::span<const Episode> episodes) {
  return Column(episodes, &Episode::score).mean();
}

Summary Summarise(std::span<const Episode> episodes, const Poll& poll) {
  if (episodes.empty()) throw std::invalid_argument("there are no episodes to summarise");
  const Eigen::ArrayXd scores = Column(episodes, &Episode::score);
  return {.mean = scores.mean(),
          .iqm = InterquartileMean(scores),
          .ci95 = BootstrapInterval(scores, poll),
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
