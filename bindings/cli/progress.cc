#include "bindings/cli/progress.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include "bindings/cli/terminal.h"
#include "envs/base/platform_system.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

constexpr std::chrono::milliseconds kFirstDraw{500};
constexpr std::chrono::milliseconds kBetweenDraws{100};
constexpr int kBarCells = 20;

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      on_terminal_(IsTerminal(Stream::kError)),
      next_draw_(start_ + kFirstDraw) {}

void ProgressBar::Update(double fraction, std::string_view note) {
  if (!on_terminal_ || Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + kBetweenDraws;
  fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
  std::string bar(static_cast<size_t>(fraction * kBarCells), '#');
  bar.resize(kBarCells, '.');
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start_);
  const std::string line = Concat(label_, " [", bar, "] ", static_cast<int>(100 * fraction), "% ",
                                  seconds.count(), "s ", note);
  std::cerr << Concat('\r', line.substr(0, SizeOfTerminal(Stream::kError).columns - 1),
                      kEraseRight);
  showing_ = true;
}

void ProgressBar::Clear() {
  if (std::exchange(showing_, false)) std::cerr << Concat('\r', kEraseRight);
}

}  // namespace gridcade::cli
