// The instant that a frame shows, within or after the step that produced a state.
#pragma once

#include <algorithm>
#include <cstdint>

#include "envs/core/events.h"
#include "render/geometry.h"

namespace gridcade::render {

struct Timing {
  int frames_per_step;
  double steps_per_second;
  int frames_after_end;
};

class Moment {
 public:
  // Longer ago than any effect lasts.
  static constexpr int kLongAgo = 1 << 16;

  constexpr Moment(const Status& status, int frame, int frames_per_step, bool for_player = false)
      : status_(status),
        frame_(frame),
        frames_per_step_(frames_per_step),
        for_player_(for_player) {}

  // Whether a person is playing, who must not be shown what the rules hide.
  constexpr bool for_player() const { return for_player_; }
  constexpr int frames_per_step() const { return frames_per_step_; }
  // How many of the step's frames have passed, this one included.
  constexpr int frames_done() const { return std::min(frame_ + 1, frames_per_step_); }
  constexpr bool after_step() const { return frame_ >= frames_per_step_; }
  constexpr bool game_over() const { return status_.over() && frames_done() == frames_per_step_; }

  // Counts frames for things that flap and blink. It wraps, and stands still once the step is done.
  constexpr int clock() const {
    return static_cast<int>(status_.steps % kClockSteps) * frames_per_step_ + frames_done() - 1;
  }
  // Which of `count` pictures to show, if each lasts `frames`.
  constexpr int Cycle(int count, int frames) const { return clock() / frames % count; }

  // Where something is that goes straight from `from` to `to` in this step.
  constexpr int Between(int from, int to) const {
    return from + (to - from) * frames_done() / frames_per_step_;
  }
  constexpr Point Between(Point from, Point to) const {
    return {Between(from.x, to.x), Between(from.y, to.y)};
  }

  // Frames since the first frame of the event's step.
  template <class Kind>
  constexpr int Since(const Event<Kind>& event) const {
    const uint32_t age = event.Age(status_);
    if (event.kind == Kind::kNone || age >= kLongAgo) return kLongAgo;
    return static_cast<int>(age) * frames_per_step_ + frame_;
  }
  // Frames since the last frame of the event's step, and negative before that.
  template <class Kind>
  constexpr int SinceEndOf(const Event<Kind>& event) const {
    return Since(event) - (frames_per_step_ - 1);
  }

 private:
  static constexpr int kClockSteps = 720720;  // Every short cycle divides it.

  Status status_;
  int frame_;
  int frames_per_step_;
  bool for_player_;
};

}  // namespace gridcade::render
