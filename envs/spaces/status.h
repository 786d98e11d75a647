#pragma once

#include <algorithm>
#include <cstdint>

#include "envs/spaces/description.h"

namespace gridcade {

// The part of a state that every game has. Rules change `lives` and `stage`; the core keeps
// `score` and `steps`. The game is over when no life is left.
struct Status {
  // Beyond any episode: a step a nanosecond would take a day to get here.
  static constexpr int64_t kMaxSteps = int64_t{1} << 47;
  static constexpr int64_t kMaxScore = int64_t{1} << 62;

  int64_t score = 0;  // It is negative only in a game of several players.
  int64_t steps = 0;  // Includes the step in progress.
  int16_t stage = 1;
  int8_t lives = 0;
  // Why a life was lost in this step, as an index of Description::causes. Snapshots leave it out.
  uint8_t cause = 0;
  int32_t late_stages = 0;  // Stages cleared since `stage` stopped at kMaxStage. No rule reads it.

  constexpr bool over() const { return lives == 0; }
  constexpr void LoseLife(int why = 0) {
    --lives;
    cause = static_cast<uint8_t>(why);
  }
  constexpr void NextStage() {
    late_stages += stage == kMaxStage && late_stages < INT32_MAX;
    stage = static_cast<int16_t>(std::min(stage + 1, kMaxStage));
  }

  void Fields(auto& field) {
    field("score", score, -kMaxScore, kMaxScore);
    field("steps", steps, 0, kMaxSteps);
    field("stage", stage, 1, kMaxStage);
    field("lives", lives, 0, kMaxLives);
    field.Added("late_stages", late_stages, 0, INT32_MAX);
  }
};

}  // namespace gridcade
