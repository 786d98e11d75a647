// What a call does to one environment: it checks, advances, writes the final observation and
// restarts where that is due, and then observes and finishes.
#pragma once

#include <cstdint>

#include "envs/core/outputs.h"
#include "envs/pure/call.h"
#include "envs/pure/seal.h"

namespace gridcade::pure {

// One environment's parameters. It draws as EpisodeRules would with the same choices.
class Params {
 public:
  constexpr Params(const Call& call, int at)
      : shape_(call.shape), row_(call.params + static_cast<size_t>(at) * call.shape.row) {}

  constexpr int32_t max_steps() const { return row_[kMaxStepsParam]; }
  constexpr int32_t num_levels() const { return row_[kNumLevelsParam]; }
  constexpr int32_t first_level(int run) const { return row_[kFirstListParam + run]; }

  constexpr int64_t DrawLevel(uint64_t bits) const {
    if (num_levels() == 0) return kNoLevel;
    const uint64_t index = bits % (static_cast<uint64_t>(num_levels()) * shape_.first_levels);
    return first_level(static_cast<int>(index / num_levels())) +
           static_cast<int64_t>(index % num_levels());
  }

  constexpr int64_t DrawOption(size_t option, uint64_t bits) const {
    const int32_t* choices = row_ + kFirstListParam + shape_.first_levels;
    for (size_t before = 0; before < option; ++before) choices += shape_.choices[before];
    return choices[shape_.choices[option] > 1 ? bits % shape_.choices[option] : 0];
  }

  constexpr Fault Check(const Rules& rules, int at) const {
    if (max_steps() < 1) return {at, Fault::kMaxSteps, max_steps()};
    if (num_levels() < 0 || (num_levels() > 0 && !rules.has_levels)) {
      return {at, Fault::kNumLevels, num_levels()};
    }
    for (int run = 0; run < shape_.first_levels; ++run) {
      if (first_level(run) < 0 || first_level(run) > INT32_MAX - num_levels()) {
        return {at, Fault::kFirstLevel, first_level(run)};
      }
      if (first_level(run) != 0 && num_levels() == 0) {
        return {at, Fault::kUnusedFirstLevel, first_level(run)};
      }
    }
    const int32_t* choice = row_ + kFirstListParam + shape_.first_levels;
    for (int option = 0; option < rules.num_options; ++option) {
      for (int left = shape_.choices[option]; left > 0; --left, ++choice) {
        if (*choice < rules.ranges[option].min || *choice > rules.ranges[option].max) {
          return {at, Fault::kFirstOption + option, *choice};
        }
      }
    }
    return {};
  }

 private:
  const ParamShape& shape_;
  const int32_t* row_;
};

template <AnyGame G>
class Environment {
 public:
  constexpr Environment(const Rules& rules, const Call& call, int at)
      : rules_(rules),
        call_(call),
        at_(at),
        words_(call.states + static_cast<size_t>(at) * rules.state_words) {}

  // Of the state and the action.
  GRIDCADE_INLINE Fault Check() const {
    if (call_.operation == Operation::kReset) return {};
    if (const Fault fault = CheckSeal(rules_, words_, at_)) return fault;
    const Status& status = slot().state.status;
    if ((status.score > kMaxCounter) | (status.steps > kMaxCounter) |
        (slot().level_id > INT32_MAX)) {
      return {at_, Fault::kTooLarge};
    }
    const int32_t action = call_.actions[at_];
    if (action < 0 || action >= rules_.num_actions) return {at_, Fault::kAction, action};
    return {};
  }

  // A state whose game is over stays as it is.
  GRIDCADE_INLINE void Advance() const {
    const uint64_t seed = uint64_t{call_.keys[2 * at_]} << 32 | call_.keys[2 * at_ + 1];
    Slot<G>& own = slot();
    if (call_.operation == Operation::kReset) {
      own.stream = Rng(seed);
      return;
    }
    int32_t* const info = call_.info + static_cast<size_t>(at_) * rules_.info_columns;
    float reward = 0;
    for (int column = kFirstEventInfo; column < rules_.info_columns; ++column) info[column] = 0;
    if (call_.operation != Operation::kObserve) {
      ReseedSlot(own, seed);
      const Action action = rules_.own_actions[call_.actions[at_]];
      if (!IsTerminated(rules_.episode, own) && !OutOfSteps()) [[likely]] {
        reward = rules_.info_columns > kFirstEventInfo || rules_.follows_objects
                     ? StepWithExtras(action, info)
                     : StepSlot(rules_.episode, own, action);
      }
    }
    call_.reward[at_] = reward;
    call_.terminated[at_] = IsTerminated(rules_.episode, own);
    call_.truncated[at_] = OutOfSteps();
    info[kScoreInfo] = static_cast<int32_t>(own.state.status.score);
    info[kLivesInfo] = own.state.status.lives;
    info[kStageInfo] = own.state.status.stage;
    info[kLevelInfo] = static_cast<int32_t>(own.level_id);
  }

  // After Advance.
  constexpr bool JustEnded() const {
    return call_.operation == Operation::kStep && (call_.terminated[at_] | call_.truncated[at_]);
  }

  GRIDCADE_NOINLINE void Restart(auto& setup) const {
    if (JustEnded() && !OutOfSteps() && CarryOn(rules_.episode, slot())) return;
    StartEpisode(Params(call_, at_), setup, slot());
    if (rules_.follows_objects) FollowObjects<G>(slot().state, rows() = {});
  }

  GRIDCADE_INLINE void Finish() const {
    call_.time[at_] = static_cast<int32_t>(slot().state.status.steps);
    Seal(rules_, words_);
  }

 private:
  GRIDCADE_INLINE Slot<G>& slot() const { return *reinterpret_cast<Slot<G>*>(words_); }
  GRIDCADE_INLINE RowKeys& rows() const { return *reinterpret_cast<RowKeys*>(&slot() + 1); }

  GRIDCADE_INLINE bool OutOfSteps() const {
    return call_.operation == Operation::kStep &&
           slot().state.status.steps >= Params(call_, at_).max_steps();
  }

  GRIDCADE_NOINLINE float StepWithExtras(Action action, int32_t* info) const {
    EventCounts events;
    const float reward = StepCounting(rules_.episode, slot(), action, events);
    for (int column = kFirstEventInfo; column < rules_.info_columns; ++column) {
      info[column] = events[column - kFirstEventInfo];
    }
    if (rules_.follows_objects) FollowObjects<G>(slot().state, rows());
    return reward;
  }

  const Rules& rules_;
  const Call& call_;
  int at_;
  uint32_t* words_;
};

}  // namespace gridcade::pure
