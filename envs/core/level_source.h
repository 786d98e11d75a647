// Where a batch's levels come from: the built-in one, a user's file, or the generator.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <stdexcept>

#include "envs/base/errors.h"
#include "envs/core/game.h"
#include "envs/core/options.h"

namespace gridcade {

inline constexpr int64_t kNoLevel = -1;

// Starts episodes. A game without levels needs only its Config for that.
template <AnyGame G>
class LevelSource {
 public:
  explicit LevelSource(const EnvSettings& settings) : config_(G::Configure(settings.game)) {}

  void Start(int64_t /*level_id*/, typename G::State& state) { G::Reset(config_, state); }

 private:
  typename G::Config config_;
};

template <AnyGame G>
  requires GameWithLevels<G>
class LevelSource<G> {
 public:
  explicit LevelSource(const EnvSettings& settings)
      : config_(G::Configure(settings.game)),
        fixed_(FixedLevel(settings)),
        range_(settings.levels) {
    if (range_.count > 0 && range_.count <= kMaxCachedLevels) {
      stages_ = std::make_unique<std::atomic<Stage>[]>(range_.count);
      cache_ = std::unique_ptr<Storage[]>(new Storage[range_.count]);  // Untouched until used.
    }
  }

  // `level_id` is kNoLevel or in the range. Several threads may call this at once.
  void Start(int64_t level_id, typename G::State& state) {
    if (level_id == kNoLevel) return G::Reset(config_, fixed_, state);
    const int64_t index = (level_id - range_.first) / range_.stride;
    if (cache_ && stages_[index].load(std::memory_order_acquire) == Stage::kReady) {
      return G::Reset(config_, cache_[index].level, state);
    }
    const Level level = G::GenerateLevel(level_id);
    G::Reset(config_, level, state);
    Stage expected = Stage::kEmpty;
    if (cache_ && stages_[index].compare_exchange_strong(expected, Stage::kFilling)) {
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

  static Level FixedLevel(const EnvSettings& settings) {
    if (!settings.layout_text) return G::ParseLevel(G::BuiltInLevel());
    try {
      return G::ParseLevel(*settings.layout_text);
    } catch (const std::invalid_argument& error) {
      throw BadFile(settings.layout_name + ": " + error.what());
    }
  }

  typename G::Config config_;
  Level fixed_;
  LevelRange range_;
  std::unique_ptr<std::atomic<Stage>[]> stages_;
  std::unique_ptr<Storage[]> cache_;
};

}  // namespace gridcade
