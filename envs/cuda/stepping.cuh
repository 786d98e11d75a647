// The kernels that run the rules, one thread a slot.
#pragma once

#include "envs/cuda/launch.h"
#include "envs/pure/steps.h"

namespace gridcade::cuda {

__device__ void Raise(const FaultRecord& record, pure::Fault fault) {
  atomicMin(reinterpret_cast<unsigned long long*>(record.first), fault.bits);
  *record.raised = 1;
}

__device__ bool HasFailed(const Run& run) { return *run.fault.first != pure::Fault::kNone; }

__device__ bool IsChosen(const std::array<const bool*, 2>& flags, size_t at) {
  return !flags[0] || flags[0][at] || (flags[1] && flags[1][at]);
}

// Generating a level and following objects take a large stack, which CUDA sets aside for every
// thread that the GPU can hold. So only the kernels that are `Whole` can do either.
template <AnyGame G, bool Whole>
struct Setup {
  const Levels& levels;

  __device__ void Start(const typename G::Config& config, int64_t level_id,
                        typename G::State& state) const {
    if constexpr (GameWithLevels<G>) {
      using Level = typename G::Level;
      const Level* level = static_cast<const Level*>(levels.built_in);
      if (level_id != kNoLevel) {
        const std::optional<int64_t> index = levels.ids.IndexOf(level_id);
        if (Whole && !(levels.table && index)) {
          return G::Reset(config, G::GenerateLevel(level_id), state);
        }
        level = static_cast<const Level*>(levels.table) + *index;
      }
      G::Reset(config, *level, state);
    } else {
      G::Reset(config, state);
    }
  }
};

__device__ uint64_t ActionAt(const BatchLaunch& launch, size_t at) {
  switch (launch.action_bytes) {
    case 1:
      return static_cast<const uint8_t*>(launch.actions)[at];
    case 2:
      return static_cast<const uint16_t*>(launch.actions)[at];
    case 4:
      return static_cast<const uint32_t*>(launch.actions)[at];
    default:
      return static_cast<const uint64_t*>(launch.actions)[at];
  }
}

template <AnyGame G>
__device__ void CheckBatchSlot(const BatchLaunch& launch, int i) {
  const auto at = static_cast<int>(launch.run.InBatch(i));
  if (ActionAt(launch, at) >= static_cast<uint64_t>(launch.num_actions)) {
    Raise(launch.run.fault, {at, pure::Fault::kAction});
  } else if (launch.autoreset == Autoreset::kDisabled &&
             HasEnded(launch.rules, static_cast<const Slot<G>*>(launch.slots)[i])) {
    Raise(launch.run.fault, {at, pure::Fault::kEnded});
  }
}

// As GameSlots does.
template <AnyGame G, bool Whole>
__device__ void RunBatchSlot(const BatchLaunch& launch, int i) {
  using Phase = BatchLaunch::Phase;
  if (HasFailed(launch.run)) return;
  Slot<G>& slot = static_cast<Slot<G>*>(launch.slots)[i];
  const size_t at = launch.run.InBatch(i);
  const EpisodeRules& rules = launch.rules;
  const Outputs& out = launch.out;
  const bool steps = launch.phase == Phase::kStep;

  float reward = 0;
  if (steps && !HasEnded(rules, slot)) {
    const Action action = launch.own_actions[ActionAt(launch, at)];
    reward = out.events ? StepCounting(rules, slot, action, out.events[at])
                        : StepSlot(rules, slot, action);
    if (Whole && launch.rows) FollowObjects<G>(slot.state, launch.rows[i]);
  } else if (steps || (launch.phase == Phase::kRestart && IsChosen(launch.chosen, at))) {
    if (steps && out.events) out.events[at] = {};
    if (!CarryOn(rules, slot)) {
      const Task& task = launch.tasks[launch.task_of_slot[i]];
      const Setup<G, Whole> setup = {task.levels};
      StartEpisode(task.rules, setup, slot);
      if (Whole && launch.rows) FollowObjects<G>(slot.state, launch.rows[i] = {});
    }
  }
  if (steps) {
    out.reward[at] = reward;
    out.terminated[at] = IsTerminated(rules, slot);
    out.truncated[at] = IsOutOfSteps(rules, slot);
    if (HasEnded(rules, slot)) WriteInfo(slot, out.final_info, at);
  }
  WriteInfo(slot, out.info, at);
}

__device__ bool HasLevels(const Levels& levels, int64_t first, int64_t count) {
  const Choices& ids = levels.ids;
  return count == 0 || (levels.table && ids.IndexOf(first) && ids.IndexOf(first + count - 1) &&
                        (count == 1 || (!ids.list && ids.stride == 1)));
}

template <AnyGame G>
__device__ void CheckPureSlot(const PureLaunch& launch, int at) {
  const pure::Params params(launch.call, at);
  pure::Fault fault = params.Check(launch.rules, at);
  if (!fault) fault = pure::Environment<G>(launch.rules, launch.call, at).Check();
  for (int run = 0; !fault && !launch.can_generate && run < launch.call.shape.first_levels; ++run) {
    if (!HasLevels(launch.levels, params.first_level(run), params.num_levels())) {
      fault = {at, pure::Fault::kNeedsGenerator};
    }
  }
  if (fault) Raise(launch.run.fault, fault);
}

template <AnyGame G, bool Whole>
__device__ void RunPureSlot(const PureLaunch& launch, int at) {
  if (HasFailed(launch.run)) return;
  const pure::Environment<G, Whole> environment(launch.rules, launch.call, at);
  if (launch.advances) environment.Advance();
  if (!launch.finishes) return;
  if (environment.JustEnded() || launch.call.operation == pure::Operation::kReset) {
    const Setup<G, Whole> setup = {launch.levels};
    environment.Restart(setup);
  }
  environment.Finish();
}

}  // namespace gridcade::cuda
