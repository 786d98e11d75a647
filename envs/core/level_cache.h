// The levels that a batch plays. It keeps each generated one once it is made.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "envs/base/memory.h"
#include "envs/core/options.h"

namespace gridcade {

class LevelCache {
 public:
  // The settings must outlive it.
  LevelCache(const GameTable& game, const EnvSettings& settings);

  // The game's Level, or null for one that is not kept. Several threads may call this at once.
  const void* Find(int64_t level_id);

 private:
  enum class Stage : uint8_t { kEmpty, kFilling, kReady };

  const LevelTable& table_;
  Choices levels_;
  Block fixed_;  // The one to play when none is generated.
  std::unique_ptr<std::atomic<Stage>[]> stages_;
  Block kept_;
};

}  // namespace gridcade
