// A batch's slots of one game: autoreset, observations and snapshots around slot.h.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "envs/base/platform.h"
#include "envs/base/text.h"
#include "envs/core/level_cache.h"
#include "envs/core/slot.h"
#include "envs/core/slots.h"
#include "envs/core/snapshot.h"

namespace gridcade {

template <AnyGame G>
class GameSlots final : public Slots {
 public:
  GameSlots(const EnvSettings& settings, PainterFactory make_painter)
      : settings_(settings),
        levels_(settings),
        field_(FirstField()),
        observer_(G::kDescription, field_, settings.obs, make_painter) {}

  void Resize(int count) override { slots_.resize(count); }

  const FieldShape& field() const override { return field_; }
  const Observer& observer() const override { return observer_; }
  const void* state(int slot) const override { return &slots_[slot].state; }
  const Status& status(int slot) const override { return slots_[slot].state.status; }
  bool ended(int slot) const override { return HasEnded(settings_, slots_[slot]); }

  void Reset(int slot, std::optional<uint64_t> seed, std::optional<int64_t> level_id) override {
    if (seed) slots_[slot].stream = Rng(*seed);
    StartEpisode(settings_, levels_, slots_[slot], level_id);
  }

  void Step(int begin, int end, const Action* actions, const Outputs& out) override {
    for (int first = begin; first < end; first += group_size_) {
      const int last = std::min(first + group_size_, end);
      for (int i = first; i < last; ++i) {
        if (i + kPrefetchSlots < end) Prefetch(&slots_[i + kPrefetchSlots], sizeof(Slot));
        StepOrReset(i, actions[i], out);
      }
      WriteReport(first, last, out.obs, out.info);
    }
  }

  void Report(int begin, int end, const Outputs& out) const override {
    for (int first = begin; first < end; first += group_size_) {
      WriteReport(first, std::min(first + group_size_, end), out.obs, out.info);
    }
  }

  std::string Save(int slot) const override { return SaveSlot(slots_[slot]); }

  void Load(std::span<const std::string_view> snapshots, std::span<const int> slots) override {
    std::vector<Slot> loaded;
    loaded.reserve(slots.size());
    for (size_t i = 0; i < slots.size(); ++i) {
      try {
        loaded.push_back(Decode(snapshots[i]));
      } catch (const std::invalid_argument& error) {
        const std::string which = slots_.size() > 1 ? Concat(" for slot ", slots[i]) : "";
        throw std::invalid_argument(Concat("can't load the snapshot", which, ": ", error.what()));
      }
    }
    for (size_t i = 0; i < slots.size(); ++i) slots_[slots[i]] = loaded[i];
  }

  void Copy(std::span<const int> sources, std::span<const int> targets) override {
    std::vector<Slot> copies;
    copies.reserve(sources.size());
    for (const int source : sources) copies.push_back(slots_[source]);
    for (size_t i = 0; i < targets.size(); ++i) slots_[targets[i]] = copies[i];
  }

  void Reseed(int slot, uint64_t seed) override { ReseedSlot(slots_[slot], seed); }

 private:
  using State = typename G::State;
  using Slot = gridcade::Slot<G>;

  // States are stepped and then observed in groups this large, which stay in the second-level
  // cache.
  static constexpr size_t kGroupBytes = 64 * 1024;

  // While the rules run, memory brings in the state this many slots ahead.
  static constexpr int kPrefetchSlots = 2;

  FieldShape FirstField() {
    auto state = BlankState<State>(0, settings_.lives, settings_.start_stage);
    levels_.Start(kNoLevel, state);
    return G::FieldOf(state);
  }

  void StepOrReset(int i, Action action, const Outputs& out) {
    Slot& slot = slots_[i];
    float reward = 0;
    if (!HasEnded(settings_, slot)) [[likely]] {
      reward = StepSlot(settings_, slot, action);
    } else if (settings_.autoreset != Autoreset::kDisabled) {
      StartEpisode(settings_, levels_, slot);
    }
    out.reward[i] = reward;
    out.terminated[i] = slot.state.status.over();
    out.truncated[i] = IsOutOfSteps(settings_, slot);
    if (settings_.autoreset == Autoreset::kSameStep && HasEnded(settings_, slot)) {
      WriteReport(i, i + 1, out.final_obs, out.final_info);
      StartEpisode(settings_, levels_, slot);
    }
  }

  void WriteReport(int begin, int end, uint8_t* obs, InfoOutputs info) const {
    const Slot* slots = slots_.data();
    if (obs) {
      observer_.Write<G>(
          end - begin, [=](int i) -> const State& { return slots[begin + i].state; },
          obs + begin * observer_.bytes());
    }
    if (!info.score) return;
    for (int i = begin; i < end; ++i) {
      info.score[i] = slots[i].state.status.score;
      info.lives[i] = slots[i].state.status.lives;
      info.stage[i] = slots[i].state.status.stage;
      info.level_id[i] = slots[i].level_id;
    }
  }

  Slot Decode(std::string_view snapshot) const {
    const Slot slot = LoadSlot<G>(snapshot);
    const FieldShape field = G::FieldOf(slot.state);
    if (field.width != field_.width || field.height != field_.height) {
      throw std::invalid_argument(Concat("its level is ", field.width, " x ", field.height,
                                         " cells, and this environment's is ", field_.width, " x ",
                                         field_.height));
    }
    return slot;
  }

  EnvSettings settings_;
  LevelCache<G> levels_;
  FieldShape field_;
  Observer observer_;
  int group_size_ = std::max<int>(1, kGroupBytes / (sizeof(Slot) + observer_.bytes()));
  std::vector<Slot> slots_;
};

}  // namespace gridcade
