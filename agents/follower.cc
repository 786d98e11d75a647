#include "agents/follower.h"

#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "envs/core/members.h"

namespace gridcade {
namespace {

// A load may replace the generator, so that is left out.
std::vector<int64_t> NumbersIn(const GameTable& game, const SlotRef& slot) {
  slot.rng = Rng();
  std::vector<int64_t> numbers;
  MemberWalker walker([&](const Member& member) { return numbers.emplace_back(member.number); });
  game.walk(slot.state, walker);
  return numbers;
}

}  // namespace

learn::Memory& Follower::At(const Engine& engine, int slot) {
  const GameTable& game = engine.entry(slot);
  const void* const bytes = engine.slot_bytes(slot);
  const bool was_loaded = std::exchange(loads_, engine.loads(slot)) != engine.loads(slot);
  const int64_t steps =
      seen_ ? engine.status(slot).steps - game.layout.At(seen_.get()).status.steps : -1;
  if (steps < 0 || steps > 1 || (was_loaded && !LeadsTo(game, bytes, steps))) {
    before_.Clear();
  } else if (steps == 1) {
    before_ = memory_;
  }
  if (!seen_) seen_ = AllocateBlock(game.layout.bytes);
  std::memcpy(seen_.get(), bytes, game.layout.bytes);
  return memory_ = before_;
}

bool Follower::LeadsTo(const GameTable& game, const void* slot, int64_t steps) {
  const Block copy = CopyOfBlock(slot, game.layout.bytes);
  const SlotRef seen = game.layout.At(seen_.get());
  const SlotRef loaded = game.layout.At(copy.get());
  if (steps == 1 && seen.status.over()) return false;
  if (steps == 1 && game.match.step) {
    std::array<float, kMaxPlayers> rewards;
    game.match.step({}, seen_.get(), game.match.last_actions(loaded.state).data(), rewards.data());
  } else if (steps == 1) {
    game.advance(seen.state, loaded.header.last_action);
  }
  return NumbersIn(game, seen) == NumbersIn(game, loaded);
}

}  // namespace gridcade
