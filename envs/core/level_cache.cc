#include "envs/core/level_cache.h"

#include <optional>

namespace gridcade {

// With more levels than this, each episode's is generated afresh, so memory stays bounded.
constexpr int64_t kMaxCachedLevels = 16384;

LevelCache::LevelCache(const GameTable& game, const EnvSettings& settings)
    : table_(game.levels), levels_(settings.levels) {
  if (!game.has_levels()) return;
  fixed_ = AllocateBlock(table_.bytes);
  if (settings.layout_text) {
    table_.parse(*settings.layout_text, fixed_.get());
  } else {
    table_.generate(kNoLevel, fixed_.get());
  }
  if (levels_.At(0) != kNoLevel && levels_.count <= kMaxCachedLevels) {
    stages_ = std::make_unique<std::atomic<Stage>[]>(levels_.count);
    kept_ = AllocateBlock(levels_.count * table_.bytes);  // Untouched until used.
  }
}

const void* LevelCache::Find(int64_t level_id) {
  if (level_id == kNoLevel) return fixed_.get();
  const std::optional<int64_t> index = kept_ ? levels_.IndexOf(level_id) : std::nullopt;
  if (!index) return nullptr;
  void* const level = static_cast<std::byte*>(kept_.get()) + *index * table_.bytes;
  std::atomic<Stage>& stage = stages_[*index];
  if (stage.load(std::memory_order_acquire) == Stage::kReady) return level;
  if (Stage empty = Stage::kEmpty; !stage.compare_exchange_strong(empty, Stage::kFilling)) {
    return nullptr;
  }
  table_.generate(level_id, level);
  stage.store(Stage::kReady, std::memory_order_release);
  return level;
}

}  // namespace gridcade
