// A progress bar on stderr. It shows only on a terminal, and only once the work has proved long.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace gridcade::cli {

class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Clear(); }

  // Cheap enough to call on every step.
  void Update(double fraction, std::string_view note = {});
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  bool on_terminal_;
  bool showing_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_;
};

}  // namespace gridcade::cli
