#include "envs/core/mixed_slots.h"

#include <algorithm>
#include <utility>

namespace gridcade {
namespace {

template <class T>
T* Later(T* array, size_t count) {
  return array ? array + count : nullptr;
}

InfoOutputs Later(const InfoOutputs& info, size_t slots) {
  return {Later(info.score, slots), Later(info.lives, slots), Later(info.stage, slots),
          Later(info.level_id, slots), Later(info.started_with, slots)};
}

Outputs Later(const Outputs& out, size_t slots, size_t obs_bytes) {
  return {Later(out.obs, slots * obs_bytes), Later(out.info, slots),
          Later(out.reward, slots),          Later(out.terminated, slots),
          Later(out.truncated, slots),       Later(out.final_obs, slots * obs_bytes),
          Later(out.final_info, slots),      Later(out.events, slots)};
}

class MixedSlots final : public Slots {
 public:
  explicit MixedSlots(std::vector<std::unique_ptr<Slots>> games) : games_(std::move(games)) {}

  void Resize(int count) override {
    for (int game = 0; game < size_; ++game) games_[game]->Resize(Own(count - game + size_ - 1));
  }

  SlotMemory Memory(int slot) override { return Of(slot).Memory(Own(slot)); }

  const Observer& observer() const override { return games_.front()->observer(); }
  const FieldShape& field(int slot) const override { return Of(slot).field(Own(slot)); }
  const void* state(int slot) const override { return Of(slot).state(Own(slot)); }
  const Status& status(int slot) const override { return Of(slot).status(Own(slot)); }
  std::span<const int32_t> started_with(int slot) const override {
    return Of(slot).started_with(Own(slot));
  }
  bool ended(int slot) const override { return Of(slot).ended(Own(slot)); }
  BitPlanes Planes(int slot) const override { return Of(slot).Planes(Own(slot)); }
  const EnvSettings& settings(int slot) const override { return Of(slot).settings(Own(slot)); }

  void Set(const EnvSettings& settings, std::span<const int> slots) override {
    std::vector<int> own(slots.begin(), slots.end());
    for (int& slot : own) slot = Own(slot);
    Of(slots.front()).Set(settings, own);
  }

  void Reset(int slot, std::optional<uint64_t> seed, const Picks& picks) override {
    Of(slot).Reset(Own(slot), seed, picks);
  }
  bool CarryOn(int slot) override { return Of(slot).CarryOn(Own(slot)); }

  void Step(int begin, int end, const Action* actions, const Outputs& out) override {
    ForEach(begin, end, out, [&](Slots& game, int own, int ahead, const Outputs& shifted) {
      game.Step(own, own + 1, actions + ahead, shifted);
    });
  }

  void Report(int begin, int end, const Outputs& out) const override {
    ForEach(begin, end, out, [](Slots& game, int own, int /*ahead*/, const Outputs& shifted) {
      game.Report(own, own + 1, shifted);
    });
  }

  std::string Save(int slot) const override { return Of(slot).Save(Own(slot)); }
  std::function<void()> PrepareLoad(std::string_view snapshot, int slot) override {
    return Of(slot).PrepareLoad(snapshot, Own(slot));
  }

  // By way of snapshots, since a game that is named twice has two sets of slots.
  void Copy(std::span<const int> sources, std::span<const int> targets) override {
    std::vector<std::string> snapshots;
    snapshots.reserve(sources.size());
    for (const int source : sources) snapshots.push_back(Save(source));
    for (size_t i = 0; i < targets.size(); ++i) PrepareLoad(snapshots[i], targets[i])();
  }

  void Reseed(int slot, uint64_t seed) override { Of(slot).Reseed(Own(slot), seed); }

 private:
  Slots& Of(int slot) const { return *games_[slot % size_]; }
  int Own(int slot) const { return slot / size_; }

  // Game by game, which keeps each one's code warm. A game writes at its own number for a slot, so
  // it gets outputs that start as far ahead as the batch's number is.
  void ForEach(int begin, int end, const Outputs& out, const auto& visit) const {
    const size_t bytes = observer().bytes();
    for (int first = begin; first < std::min(begin + size_, end); ++first) {
      Slots& game = Of(first);
      for (int slot = first, own = Own(first); slot < end; slot += size_, ++own) {
        visit(game, own, slot - own, Later(out, slot - own, bytes));
      }
    }
  }

  std::vector<std::unique_ptr<Slots>> games_;
  int size_ = static_cast<int>(games_.size());
};

}  // namespace

std::unique_ptr<Slots> MixSlots(std::vector<std::unique_ptr<Slots>> games) {
  if (games.size() == 1) return std::move(games.front());
  return std::make_unique<MixedSlots>(std::move(games));
}

}  // namespace gridcade
