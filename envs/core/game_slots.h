// A batch's slots of one game: autoreset, observations and snapshots around slot.h.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>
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
      : first_task_(std::make_shared<Task>(settings)),
        rules_(first_task_->settings),
        field_(FirstField()),
        observer_(GameObserver::For<G>(field_), settings.obs, make_painter),
        follows_objects_(settings.obs.kind == ObsKind::kObjects) {}

  void Resize(int count) override {
    slots_.resize(count);
    tasks_.resize(count, first_task_);
    if (follows_objects_) row_keys_.resize(count);
  }

  SlotMemory Memory(int /*slot*/) override {
    return {std::as_writable_bytes(std::span(slots_)), row_keys_, sizeof(Slot), StateOffset<G>(),
            observer_};
  }

  const Observer& observer() const override { return observer_; }
  const FieldShape& field(int /*slot*/) const override { return field_; }
  const void* state(int slot) const override { return &slots_[slot].state; }
  const Status& status(int slot) const override { return slots_[slot].state.status; }
  std::span<const int32_t> started_with(int slot) const override {
    return slots_[slot].started_with;
  }
  bool ended(int slot) const override { return HasEnded(rules_, slots_[slot]); }

  BitPlanes Planes(int slot) const override {
    BitPlanes planes;
    observer_.game().record({&slots_[slot].state}, 1, &planes);
    return planes;
  }

  const EnvSettings& settings(int slot) const override { return tasks_[slot]->settings; }

  void Set(const EnvSettings& settings, std::span<const int> slots) override {
    const auto task = std::make_shared<Task>(settings);
    for (const int slot : slots) tasks_[slot] = task;
  }

  void Reset(int slot, std::optional<uint64_t> seed, const Picks& picks) override {
    if (seed) slots_[slot].stream = Rng(*seed);
    StartEpisode(tasks_[slot]->settings, tasks_[slot]->levels, slots_[slot], picks);
    if (follows_objects_) FollowObjects<G>(slots_[slot].state, row_keys_[slot] = {});
  }

  bool CarryOn(int slot) override { return gridcade::CarryOn(rules_, slots_[slot]); }

  void Step(int begin, int end, const Action* actions, const Outputs& out) override {
    for (int first = begin; first < end; first += group_size_) {
      const int last = std::min(first + group_size_, end);
      step_each_(*this, first, last, end, actions, out);
      WriteReport(first, last, out.obs, out.info);
    }
  }

  void Report(int begin, int end, const Outputs& out) const override {
    for (int first = begin; first < end; first += group_size_) {
      WriteReport(first, std::min(first + group_size_, end), out.obs, out.info);
    }
  }

  std::string Save(int slot) const override {
    return SaveSlot(slots_[slot], follows_objects_ ? row_keys_[slot] : RowKeys());
  }

  std::function<void()> PrepareLoad(std::string_view snapshot, int slot) override {
    RowKeys keys;
    const Slot loaded = LoadSlot<G>(snapshot, keys);
    const FieldShape field = G::FieldOf(loaded.state);
    if (field.width != field_.width || field.height != field_.height) {
      throw std::invalid_argument(Concat("its level is ", field.width, " x ", field.height,
                                         " cells, and this environment's is ", field_.width, " x ",
                                         field_.height));
    }
    return [this, slot, loaded, keys] {
      slots_[slot] = loaded;
      if (follows_objects_) FollowObjects<G>(loaded.state, row_keys_[slot] = keys);
    };
  }

  void Copy(std::span<const int> sources, std::span<const int> targets) override {
    CopyWithin(slots_, sources, targets);
    if (follows_objects_) CopyWithin(row_keys_, sources, targets);
  }

  void Reseed(int slot, uint64_t seed) override { ReseedSlot(slots_[slot], seed); }

 private:
  using State = typename G::State;
  using Slot = gridcade::Slot<G>;

  // What a slot's games are drawn from.
  struct Task {
    explicit Task(EnvSettings given) : settings(std::move(given)), levels(settings) {}

    EnvSettings settings;
    LevelCache<G> levels;
  };

  // States are stepped and then observed in groups this large, which stay in the second-level
  // cache.
  static constexpr size_t kGroupBytes = 64 * 1024;

  // While the rules run, memory brings in the state this many slots ahead.
  static constexpr int kPrefetchSlots = 2;

  template <class T>
  static void CopyWithin(std::vector<T>& items, std::span<const int> sources,
                         std::span<const int> targets) {
    std::vector<T> copies;
    copies.reserve(sources.size());
    for (const int source : sources) copies.push_back(items[source]);
    for (size_t i = 0; i < targets.size(); ++i) items[targets[i]] = copies[i];
  }

  FieldShape FirstField() const {
    Slot slot{};
    StartEpisode(rules_, first_task_->levels, slot, {.level_id = kNoLevel});
    const GameOptions own(G::kDescription.options, slot.started_with.data() + kFirstGameOption);
    G::Configure(own);
    if (!own.misspelt().empty()) {
      throw std::invalid_argument(Concat(G::kDescription.name, "'s Configure asks for '",
                                         own.misspelt(), "', which is not among its options"));
    }
    return G::FieldOf(slot.state);
  }

  static void StepEach(GameSlots& self, int first, int last, int end, const Action* actions,
                       const Outputs& out) {
    const bool has_extras = out.events || self.follows_objects_;
    for (int i = first; i < last; ++i) {
      if (i + kPrefetchSlots < end) Prefetch(&self.slots_[i + kPrefetchSlots], sizeof(Slot));
      self.StepOrReset(i, actions[i], has_extras, out);
    }
  }

  GRIDCADE_INLINE void StepOrReset(int i, Action action, bool has_extras, const Outputs& out) {
    Slot& slot = slots_[i];
    float reward = 0;
    if (HasEnded(rules_, slot)) [[unlikely]] {
      if (out.events) out.events[i] = {};
      if (autoreset_ != Autoreset::kDisabled) StartNext(i);
    } else if (has_extras) [[unlikely]] {
      reward = StepWithExtras(i, action, out.events);
    } else {
      reward = StepSlot(rules_, slot, action);
    }
    out.reward[i] = reward;
    out.terminated[i] = IsTerminated(rules_, slot);
    out.truncated[i] = IsOutOfSteps(rules_, slot);
    if (autoreset_ == Autoreset::kSameStep && HasEnded(rules_, slot)) {
      WriteReport(i, i + 1, out.final_obs, out.final_info);
      StartNext(i);
    }
  }

  GRIDCADE_NOINLINE float StepWithExtras(int i, Action action, EventCounts* events) {
    EventCounts unwanted;
    const float reward = StepCounting(rules_, slots_[i], action, events ? events[i] : unwanted);
    if (follows_objects_) FollowObjects<G>(slots_[i].state, row_keys_[i]);
    return reward;
  }

  GRIDCADE_NOINLINE void StartNext(int slot) {
    if (!CarryOn(slot)) Reset(slot, std::nullopt, {});
  }

  // `info` is a copy, which nothing that is written can change.
  GRIDCADE_NOINLINE void WriteReport(int begin, int end, uint8_t* obs,
                                     const InfoOutputs info) const {
    const Slot* slots = slots_.data();
    if (obs) {
      const RowKeys* rows = follows_objects_ ? &row_keys_[begin] : nullptr;
      observer_.Write({&slots[begin].state, sizeof(Slot)}, {rows, sizeof(RowKeys)}, end - begin,
                      obs + begin * observer_.bytes());
    }
    for (int i = begin; i < end; ++i) WriteInfo(slots[i], info, i);
  }

  std::shared_ptr<Task> first_task_;
  EpisodeRules rules_;  // For steps, in which all tasks are alike.
  Autoreset autoreset_ = first_task_->settings.autoreset;
  FieldShape field_;
  Observer observer_;
  bool follows_objects_;
  decltype(&StepEach) step_each_ = FastestBuildOf<StepEach>();
  int group_size_ = std::max<int>(1, kGroupBytes / (sizeof(Slot) + observer_.bytes()));
  std::vector<Slot> slots_;
  std::vector<std::shared_ptr<Task>> tasks_;
  std::vector<RowKeys> row_keys_;
};

}  // namespace gridcade
