// A call on environments whose states the caller owns.
#pragma once

#include <array>
#include <cstdint>

#include "envs/core/events.h"
#include "envs/core/slot.h"

namespace gridcade::pure {

enum class Operation : int32_t {
  kReset,
  kStep,      // Starts the next episode if this one ends.
  kStepOnly,  // This step has no reset and no step limit.
  kObserve,
};

inline constexpr int kMaxCount = 1 << 24;
inline constexpr int kMaxChoices = 256;
// Below this, a score or a step count still fits in 32 bits after the next step.
inline constexpr int64_t kMaxCounter = 1 << 30;

// One environment's parameters are a row of numbers: these two, the first levels, and then each
// option's choices. Each first level starts a run of levels. With none, the level is the built-in.
enum : uint8_t { kMaxStepsParam, kNumLevelsParam, kFirstListParam };

struct ParamShape {
  int first_levels = 1;
  ByOption<int> choices{};
  int row = 0;  // Numbers in all.
};

// Columns of `info`. With events=true, EventCounts follow.
enum : uint8_t { kScoreInfo, kLivesInfo, kStageInfo, kLevelInfo, kFirstEventInfo };

// Each array has an entry for each environment.
struct Call {
  Operation operation = Operation::kObserve;
  int count = 0;
  ParamShape shape;

  const uint32_t* keys = nullptr;  // The high and the low half of a seed.
  const int32_t* actions = nullptr;
  const int32_t* params = nullptr;
  uint32_t* states = nullptr;  // Changed in place.

  uint8_t* obs = nullptr;
  uint8_t* final_obs = nullptr;  // Only kStep writes it, and only where an episode ends.
  int32_t* time = nullptr;       // The new state's. The rest describe the step, before any reset.
  float* reward = nullptr;
  bool* terminated = nullptr;
  bool* truncated = nullptr;
  int32_t* info = nullptr;
};

// What is the same in every call on one game.
struct Constants {
  struct Range {
    int32_t min = 0;
    int32_t max = 0;
  };

  StepOptions step;  // It has no step limit.
  ByOption<Range> ranges{};
  int num_options = 0;
  bool has_levels = false;
  int info_columns = kFirstEventInfo;
  int num_actions = 0;
  std::array<Action, kMaxActions> own_actions{};

  // A state is a Slot, with obs=objects its RowKeys, zeros up to `body_words`, and a seal.
  int body_words = 0;
  int state_words = 0;
  uint32_t tag = 0;  // Stands for the game, the field's size and this layout.
  const uint32_t* member_bits =
      nullptr;  // For each word of the body, the bits that aren't padding.
};

// The first thing that is wrong in a call. As numbers, faults sort by environment.
struct Fault {
  enum Kind : uint8_t {
    kAction,
    kZeros,
    kForeign,
    kDamaged,
    kTooLarge,
    kMaxSteps,
    kNumLevels,
    kFirstLevel,
    kUnusedFirstLevel,
    kFirstOption,  // The options' columns start here, in the order of ByOption.
  };
  static constexpr uint64_t kNone = UINT64_MAX;

  constexpr Fault() = default;
  constexpr Fault(int at, int kind, int32_t value = 0)
      : bits(static_cast<uint64_t>(at) << 40 | static_cast<uint64_t>(kind) << 32 |
             static_cast<uint32_t>(value)) {}

  constexpr explicit operator bool() const { return bits != kNone; }
  constexpr int at() const { return static_cast<int>(bits >> 40); }
  constexpr int kind() const { return static_cast<int>(bits >> 32 & 0xff); }
  constexpr int32_t value() const { return static_cast<int32_t>(bits); }

  uint64_t bits = kNone;
};

}  // namespace gridcade::pure
