// A batch's environments, with the game's type erased. Nothing here checks its arguments or uses
// threads: Engine does both.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "envs/core/game.h"
#include "envs/core/outputs.h"
#include "envs/obs/observer.h"

namespace gridcade {

// One game's slots as bytes, for those who step them somewhere else.
struct SlotMemory {
  std::span<std::byte> slots;
  std::span<RowKeys> rows;  // Empty without obs=objects.
  size_t slot_bytes;
  size_t state_offset;
  const Observer& observer;
};

class Slots {
 public:
  virtual ~Slots() = default;

  virtual void Resize(int count) = 0;
  // Of the game that this slot has.
  virtual SlotMemory Memory(int slot) = 0;

  virtual const Observer& observer() const = 0;
  virtual const FieldShape& field(int slot) const = 0;
  virtual const void* state(int slot) const = 0;
  virtual const Status& status(int slot) const = 0;
  virtual std::span<const int32_t> started_with(int slot) const = 0;
  virtual bool ended(int slot) const = 0;
  // The game's own planes, whatever the observation.
  virtual BitPlanes Planes(int slot) const = 0;

  // Those from which the slot's next game draws. Slots that were set together share the object.
  virtual const EnvSettings& settings(int slot) const = 0;
  // The slots are of one game, and the settings differ from theirs only in what episodes draw.
  virtual void Set(const EnvSettings& settings, std::span<const int> slots) = 0;

  // Starts a game. Without a seed, it continues the slot's stream.
  virtual void Reset(int slot, std::optional<uint64_t> seed, const Picks& picks) = 0;
  // If only a life has ended, starts the next one and returns true.
  virtual bool CarryOn(int slot) = 0;
  // With autoreset disabled, a slot whose episode has ended stays as it is.
  virtual void Step(int begin, int end, const Action* actions, const Outputs& out) = 0;
  // Writes observations and info.
  virtual void Report(int begin, int end, const Outputs& out) const = 0;

  virtual std::string Save(int slot) const = 0;
  // Returns what loads the snapshot. Throws std::invalid_argument if it doesn't fit the slot.
  virtual std::function<void()> PrepareLoad(std::string_view snapshot, int slot) = 0;
  // Each source has its target's game, and every source is read before any target is written.
  virtual void Copy(std::span<const int> sources, std::span<const int> targets) = 0;
  // Replaces every random draw to come.
  virtual void Reseed(int slot, uint64_t seed) = 0;
};

}  // namespace gridcade
