// A batch's GameSetup, which keeps each generated level once it is made.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "envs/core/options.h"
#include "envs/core/slot.h"

namespace gridcade {

// With more, each episode's level is generated afresh, so memory stays bounded.
inline constexpr int64_t kMaxCachedLevels = 16384;

template <AnyGame G>
GameSetup<G> SetupFor(const EnvSettings& settings) {
  if constexpr (GameWithLevelFiles<G>) {
    return {G::ParseLevel(settings.layout_text ? *settings.layout_text : G::BuiltInLevel())};
  } else {
    return {};
  }
}

// A game without levels has nothing to keep.
template <AnyGame G>
struct LevelCache : GameSetup<G> {
  explicit LevelCache(const EnvSettings& /*settings*/) {}
};

template <AnyGame G>
  requires GameWithLevels<G>
class LevelCache<G> {
 public:
  // The settings must outlive it.
  explicit LevelCache(const EnvSettings& settings)
      : setup_(SetupFor<G>(settings)), levels_(settings.levels) {
    if (levels_.At(0) != kNoLevel && levels_.count <= kMaxCachedLevels) {
      stages_ = std::make_unique<std::atomic<Stage>[]>(levels_.count);
      cache_ = std::unique_ptr<Storage[]>(new Storage[levels_.count]);  // Untouched until used.
    }
  }

  // Several threads may call this at once.
  void Start(const typename G::Config& config, int64_t level_id, typename G::State& state) {
    const std::optional<int64_t> index = cache_ ? levels_.IndexOf(level_id) : std::nullopt;
    if (!index) return setup_.Start(config, level_id, state);
    if (stages_[*index].load(std::memory_order_acquire) == Stage::kReady) {
      return G::Reset(config, cache_[*index].level, state);
    }
    const Level level = G::GenerateLevel(level_id);
    G::Reset(config, level, state);
    Stage expected = Stage::kEmpty;
    if (stages_[*index].compare_exchange_strong(expected, Stage::kFilling)) {
      std::construct_at(&cache_[*index].level, level);
      stages_[*index].store(Stage::kReady, std::memory_order_release);
    }
  }

 private:
  using Level = typename G::Level;

  enum class Stage : uint8_t { kEmpty, kFilling, kReady };
  union Storage {
    Storage() {}
    Level level;
  };

  GameSetup<G> setup_;
  Choices levels_;
  std::unique_ptr<std::atomic<Stage>[]> stages_;
  std::unique_ptr<Storage[]> cache_;
};

}  // namespace gridcade
