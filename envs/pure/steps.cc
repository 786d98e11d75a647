#include "envs/pure/steps.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "envs/pure/params.h"
#include "envs/pure/seal.h"

namespace gridcade::pure {
namespace {

// States go through each stage in groups that stay in the first-level cache.
constexpr int kGroupBytes = 16 * 1024;

// The members are copies where possible, so that the compiler knows that no store changes them.
struct GroupRunner {
  const Constants& constants;
  const Stepper& game;
  LevelCache& levels;
  Call call;
  SlotLayout layout = game.game().layout;
  size_t stride = constants.state_words * sizeof(uint32_t);

  std::byte* bytes(int at) const { return reinterpret_cast<std::byte*>(call.states) + at * stride; }
  uint32_t* words(int at) const { return reinterpret_cast<uint32_t*>(bytes(at)); }
  SlotRef slot(int at) const { return layout.At(bytes(at)); }
  uint64_t seed(int at) const { return uint64_t{call.keys[2 * at]} << 32 | call.keys[2 * at + 1]; }

  // Checks the state and the action.
  Fault Check(int at) const {
    if (const Fault fault = CheckSeal(constants, words(at), at)) return fault;
    const Status& status = slot(at).status;
    if (std::abs(status.score) > kMaxCounter || status.steps > kMaxCounter ||
        slot(at).header.level_id > INT32_MAX) {
      return {at, Fault::kTooLarge};
    }
    const int32_t action = call.actions[at];
    if (action < 0 || action >= constants.num_actions) return {at, Fault::kAction, action};
    return {};
  }

  void Step(const StepOptions& options, int first, int count, EventCounts* events) const {
    std::array<Action, SlotRange::kMaxCount> actions;
    for (int i = 0; i < count; ++i) {
      ReseedSlot(slot(first + i), seed(first + i));
      actions[i] = constants.own_actions[call.actions[first + i]];
    }
    game.Step(options,
              {bytes(first), stride, count, 0, actions.data(), call.reward + first,
               call.terminated + first, call.truncated + first},
              constants.info_columns > kFirstEventInfo ? events : nullptr);
  }

  void WriteInfo(int at, const EventCounts& events) const {
    int32_t* const info = call.info + static_cast<size_t>(at) * constants.info_columns;
    const Status status = slot(at).status;
    info[kScoreInfo] = static_cast<int32_t>(status.score);
    info[kLivesInfo] = status.lives;
    info[kStageInfo] = status.stage;
    info[kLevelInfo] = static_cast<int32_t>(slot(at).header.level_id);
    for (int column = kFirstEventInfo; column < constants.info_columns; ++column) {
      info[column] = events[column - kFirstEventInfo];
    }
  }

  void Observe(int first, int count, uint8_t* out) const {
    game.Observe(bytes(first), stride, count, out + first * game.observer().bytes());
  }

  bool JoinMatch(int at) const { return game.JoinMatch(bytes(at), at, stride); }

  // The environments have the same step limit.
  void Advance(int first, int count) const {
    const bool autoresets = call.operation == Operation::kStep;
    StepOptions options = constants.step;
    if (autoresets) options.max_episode_steps = Params(call, first).max_steps();
    std::array<EventCounts, SlotRange::kMaxCount> events;
    if (call.operation != Operation::kObserve) Step(options, first, count, events.data());
    for (int at = first; at < first + count; ++at) {
      if (call.operation == Operation::kObserve) {
        events[at - first] = {};
        call.reward[at] = 0;
        call.terminated[at] = IsTerminated(options, slot(at));
        call.truncated[at] = false;
      }
      WriteInfo(at, events[at - first]);
      if (autoresets && (call.terminated[at] | call.truncated[at])) [[unlikely]] {
        Observe(at, 1, call.final_obs);
        if (!JoinMatch(at)) game.Autoreset(options, bytes(at), Params(call, at), levels);
      }
    }
  }

  Fault RunGroup(int first, int last) const {
    if (call.operation == Operation::kReset) {
      for (int at = first; at < last; ++at) {
        slot(at).header.stream = Rng(seed(at));
        if (!JoinMatch(at)) game.Start(bytes(at), Params(call, at), levels);
      }
    } else {
      for (int at = first; at < last; ++at) {
        if (const Fault fault = Check(at)) return fault;
      }
      Advance(first, last - first);
    }
    Observe(first, last - first, call.obs);
    for (int at = first; at < last; ++at) {
      call.time[at] = static_cast<int32_t>(slot(at).status.steps);
      Seal(constants, words(at));
    }
    return {};
  }
};

Fault Run(const Constants& constants, const Stepper& game, LevelCache& levels, const Call& call,
          int begin, int end) {
  const int32_t* first_row = call.params + static_cast<size_t>(begin) * call.shape.row;
  const int32_t* last_row = call.params + static_cast<size_t>(end - 1) * call.shape.row;
  const bool alike = std::equal(first_row, last_row, first_row + call.shape.row);
  for (int at = begin; at < (alike ? begin + 1 : end); ++at) {
    if (const Fault fault = Params(call, at).Check(constants, at)) return fault;
  }
  const GroupRunner runner = {constants, game, levels, call};
  const int fit = std::min(kGroupBytes / static_cast<int>(runner.stride), SlotRange::kMaxCount);
  const int most = std::max(fit / game.rows(), 1) * game.rows();
  for (int first = begin, last = begin; first < end; first = last) {
    last = std::min(first + most, end);
    for (int at = first; !alike && at < last; at += game.rows()) {
      if (Params(call, at).max_steps() != Params(call, first).max_steps()) last = at;
    }
    if (const Fault fault = runner.RunGroup(first, last)) return fault;
  }
  return {};
}

}  // namespace

RunRange* FastestRunRange() { return BuildsOf<Run>().Fastest(); }

}  // namespace gridcade::pure
