// A batch of one game that writes into its caller's memory. A call checks its arguments first,
// unless its comment says otherwise, and changes nothing if it throws. One thread at a time may use
// an engine.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "envs/base/errors.h"
#include "envs/base/thread_pool.h"
#include "envs/core/registry.h"
#include "envs/core/slots.h"

namespace gridcade {

inline constexpr int kMaxEnvs = 1 << 20;
inline constexpr uint64_t kMaxBatchObsBytes = uint64_t{4} << 30;

// An entry for each slot that a call affects, or no entries. A slot without a seed continues its
// stream, or takes fresh entropy if it has none yet.
using Seeds = std::vector<std::optional<uint64_t>>;

// The seeds that one integer stands for.
Seeds SeedsFrom(uint64_t seed, int count);

uint64_t FreshEntropy();

struct ResetRequest {
  Seeds seeds;
  std::vector<bool> mask;                         // The slots to reset; all of them if empty.
  std::vector<std::optional<int64_t>> level_ids;  // Drawn from `levels` where none is given.
};

class Engine {
 public:
  // obs=rgb needs `make_painter`, which the renderer provides.
  Engine(std::string_view game, int64_t num_envs, const Options& options = {},
         PainterFactory make_painter = nullptr);

  const GameEntry& entry() const { return entry_; }
  const Description& game() const { return entry_.description; }
  const EnvSettings& settings() const { return settings_; }
  const FieldShape& field() const { return slots_->field(); }
  int num_envs() const { return num_envs_; }
  const std::array<int, 3>& obs_shape() const { return slots_->observer().shape(); }
  size_t obs_bytes() const { return slots_->observer().bytes(); }
  // How many threads share a step.
  int num_threads() const { return ThreadsFor(num_envs_, step_nanoseconds_); }
  int max_threads() const { return settings_.num_threads > 0 ? settings_.num_threads : cpus_; }
  bool started() const { return started_; }

  // Writes the observation and info of every slot, reset or not.
  void Reset(const ResetRequest& request, const Outputs& out = {});
  void Step(std::span<const Action> actions, const Outputs& out);
  // Like Step, but with autoreset disabled it leaves ended slots as they are and doesn't throw.
  void StepUnfinished(std::span<const Action> actions, const Outputs& out);
  // Writes the present observations and info.
  void Report(const Outputs& out);

  std::string Save(int slot) const;
  // Before the first reset, this must load every slot.
  void Load(std::span<const std::string_view> snapshots, std::span<const int> slots,
            const Seeds& seeds = {});
  // Without seeds, a copy knows its source's future random draws.
  void Copy(std::span<const int> sources, std::span<const int> targets, const Seeds& seeds);

  // For agents and the renderer. These check nothing: they need a started engine and a slot that
  // exists.
  const void* state(int slot) const { return slots_->state(slot); }
  const Status& status(int slot) const { return slots_->status(slot); }
  bool ended(int slot) const { return slots_->ended(slot); }

  template <AnyGame G>
  const typename G::State& StateOf(int slot) const {
    assert(G::kDescription.name == game().name);
    return *static_cast<const typename G::State*>(state(slot));
  }

  void RequireStarted() const;
  void RequireSlot(int64_t slot) const;
  // Throws the error for `actions[slot]` having this value.
  [[noreturn]] void RefuseAction(int slot, std::string_view value) const;

  // Calls `work(begin, end)` over [0, count), on as many threads as the work is worth.
  void Share(int count, int64_t nanoseconds_each, const auto& work) {
    const auto grain = static_cast<int>(std::max<int64_t>(1, kPieceNanoseconds / nanoseconds_each));
    pool_.Run(ThreadsFor(count, nanoseconds_each), count, grain, work);
  }

 private:
  // Threads take work in pieces this long, and one is worth waking for a share this long.
  static constexpr int64_t kPieceNanoseconds = 8'000;
  static constexpr int64_t kShareNanoseconds = 20'000;

  int ThreadsFor(int count, int64_t nanoseconds_each) const;
  void RequireTargets(std::span<const int> slots, const Seeds& seeds) const;
  void RequireLevels(const ResetRequest& request) const;
  void Reseed(std::span<const int> slots, const Seeds& seeds);

  const GameEntry& entry_;
  EnvSettings settings_;
  std::unique_ptr<Slots> slots_;
  int num_envs_ = 0;
  int64_t step_nanoseconds_ = 0;
  int cpus_ = std::min(AvailableCpus(), kMaxThreads);
  bool started_ = false;
  ThreadPool pool_;
};

}  // namespace gridcade
