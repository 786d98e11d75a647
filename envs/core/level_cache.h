// A batch's GameSetup, which keeps each generated level once it is made.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "envs/core/options.h"
#include "envs/core/slot.h"

namespace gridcade {

template <AnyGame G>
GameSetup<G> SetupFor(const EnvSettings& settings) {
  if constexpr (GameWithLevels<G>) {
    return {G::Configure(settings.game),
            G::ParseLevel(settings.layout_text ? *settings.layout_text : G::BuiltInLevel())};
  } else {
    return {G::Configure(settings.game)};
  }
}

// A game without levels has nothing to keep.
template <AnyGame G>
struct LevelCache : GameSetup<G> {
  explicit LevelCache(const EnvSettings& settings) : GameSetup<G>(SetupFor<G>(settings)) {}
};

template <AnyGame G>
  requires GameWithLevels<G>
class LevelCache<G> {
 public:
  explicit LevelCache(const EnvSettings& settings)
      : setup_(SetupFor<G>(settings)), range_(settings.levels) {
    if (range_.count > 0 && range_.count <= kMaxCachedLevels) {
      stages_ = std::make_unique<std::atomic<Stage>[]>(range_.count);
      cache_ = std::unique_ptr<Storage[]>(new Storage[range_.count]);  // Untouched until used.
    }
  }

  // `level_id` is kNoLevel or in the range. Several threads may call this at once.
  void Start(int64_t level_id, typename G::State& state) {
    if (level_id == kNoLevel || !cache_) return setup_.Start(level_id, state);
    const int64_t index = (level_id - range_.first) / range_.stride;
    if (stages_[index].load(std::memory_order_acquire) == Stage::kReady) {
      return G::Reset(setup_.config, cache_[index].level, state);
    }
    const Level level = G::GenerateLevel(level_id);
    G::Reset(setup_.config, level, state);
    Stage expected = Stage::kEmpty;
    if (stages_[index].compare_exchange_strong(expected, Stage::kFilling)) {
      std::construct_at(&cache_[index].level, level);
      stages_[index].store(Stage::kReady, std::memory_order_release);
    }
  }

 private:
  using Level = typename G::Level;

  // A larger range generates each episode's level afresh, so memory stays bounded.
  static constexpr int64_t kMaxCachedLevels = 16384;

  enum class Stage : uint8_t { kEmpty, kFilling, kReady };
  union Storage {
    Storage() {}
    Level level;
  };

  GameSetup<G> setup_;
  LevelRange range_;
  std::unique_ptr<std::atomic<Stage>[]> stages_;
  std::unique_ptr<Storage[]> cache_;
};

}  // namespace gridcade
