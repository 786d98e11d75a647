// What the host tells each kernel. Pointers are to the GPU's memory.
#pragma once

#include <array>
#include <cstdint>

#include "envs/core/options.h"
#include "envs/core/outputs.h"
#include "envs/obs/packed.h"
#include "envs/obs/roles.h"
#include "envs/obs/sparse.h"
#include "envs/pure/call.h"

namespace gridcade::cuda {

inline constexpr int kBlockThreads = 64;
inline constexpr int kObserveThreads = 256;

// A check records the first fault here, and every kernel after it then does nothing.
struct FaultRecord {
  uint64_t* first;  // A pure::Fault's bits.
  int* raised;      // In the host's memory, which so needs no copy to know.
};

// A game's slots among a batch's: its slot i is the batch's `first + i * spacing`.
struct Run {
  int rules_version;
  int count;
  int first = 0;
  int spacing = 1;
  FaultRecord fault;

  constexpr size_t InBatch(int slot) const { return first + static_cast<size_t>(slot) * spacing; }
};

struct Levels {
  const void* built_in = nullptr;
  const void* table = nullptr;  // One for each of `ids`. Any other must be generated.
  Choices ids;
};

// What a slot's games are drawn from.
struct Task {
  EpisodeRules rules;
  Levels levels;
};

struct BatchLaunch {
  enum class Phase {
    kStep,
    kRestart,  // The slots in `chosen`.
    kReport,
  };

  Run run;
  Phase phase;
  void* slots;
  RowKeys* rows;  // Null without obs=objects.
  const Task* tasks;
  const int32_t* task_of_slot;
  EpisodeRules rules;  // For steps, in which all tasks are alike.
  Autoreset autoreset;

  // The rest go by the batch's slots.
  const void* actions;
  int action_bytes;  // They are read as unsigned, so a negative one is too large.
  int num_actions;
  std::array<Action, kMaxActions> own_actions;
  std::array<const bool*, 2> chosen;  // A slot is chosen if either has it, or both are null.
  Outputs out;
};

struct PureLaunch {
  Run run;
  bool advances;
  bool finishes;
  bool can_generate;
  pure::Rules rules;
  pure::Call call;
  Levels levels;
};

struct ObserveLaunch {
  Run run;
  const char* states;
  size_t state_stride;
  const char* rows;
  size_t rows_stride;
  std::array<const bool*, 2> chosen;
  uint8_t* out;
  int obs_bytes;

  // For planes. A block packs its slots in shared memory, and then writes them out together.
  int slots_per_block;
  int shared_stride;
  const uint16_t* bit_of_cell;  // Null for obs=packed.
  ObsOptions options;
  RoleMerger roles;
  SparseWriter sparse;
};

}  // namespace gridcade::cuda
