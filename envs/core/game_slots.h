// The episode logic that every game shares: seeding, sticky actions, the step limit, the reward's
// form and autoreset.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "envs/base/platform.h"
#include "envs/base/text.h"
#include "envs/core/level_source.h"
#include "envs/core/members.h"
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
  bool ended(int slot) const override { return Ended(slots_[slot]); }
  Action last_action(int slot) const override { return slots_[slot].last_action; }

  void Reset(int slot, std::optional<uint64_t> seed, std::optional<int64_t> level_id) override {
    if (seed) slots_[slot].stream = Rng(*seed);
    StartEpisode(slots_[slot], level_id);
  }

  void Step(int begin, int end, const Action* actions, const Outputs& out) override {
    for (int first = begin; first < end; first += group_size_) {
      const int last = std::min(first + group_size_, end);
      for (int i = first; i < last; ++i) {
        if (i + kPrefetchSlots < end) Prefetch(&slots_[i + kPrefetchSlots], sizeof(Slot));
        StepSlot(i, actions[i], out);
      }
      WriteReport(first, last, out.obs, out.info);
    }
  }

  void Report(int begin, int end, const Outputs& out) const override {
    for (int first = begin; first < end; first += group_size_) {
      WriteReport(first, std::min(first + group_size_, end), out.obs, out.info);
    }
  }

  std::string Save(int slot) const override {
    SnapshotWriter writer(G::kDescription);
    MemberWalker walker([&](const char*, int64_t number, int64_t, int64_t) {
      writer.Put(number);
      return number;
    });
    Slot copy = slots_[slot];
    copy.Fields(walker);
    return std::move(writer).Finish();
  }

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

  void Reseed(int slot, uint64_t seed) override {
    slots_[slot].stream = Rng(seed);
    slots_[slot].state.rng = Rng(slots_[slot].stream.Next());
  }

 private:
  using State = typename G::State;

  // States are stepped and then observed in groups this large, which stay in the second-level
  // cache.
  static constexpr size_t kGroupBytes = 64 * 1024;

  // While the rules run, memory brings in the state this many slots ahead.
  static constexpr int kPrefetchSlots = 2;

  // An autoreset is pending exactly when the episode has ended, so it needs no flag.
  struct Slot {
    Rng stream;  // Draws sticky actions, levels and the seeds of episodes.
    int64_t level_id = kNoLevel;
    Action last_action = 0;
    State state;

    void Fields(auto& field) {
      field("stream", stream);
      field("level_id", level_id, kNoLevel, INT64_MAX);
      field("last_action", last_action, 0, G::kDescription.num_actions() - 1);
      field("state", state);
    }
  };

  FieldShape FirstField() {
    auto state = BlankState<State>(0, settings_.lives, settings_.start_stage);
    levels_.Start(kNoLevel, state);
    return G::FieldOf(state);
  }

  bool OutOfSteps(const Slot& slot) const {
    return slot.state.status.steps >= settings_.max_episode_steps;
  }
  bool Ended(const Slot& slot) const { return slot.state.status.over() || OutOfSteps(slot); }

  GRIDCADE_NOINLINE void StartEpisode(Slot& slot, std::optional<int64_t> level_id = {}) {
    slot.state = BlankState<State>(slot.stream.Next(), settings_.lives, settings_.start_stage);
    slot.last_action = 0;
    // Drawn even if it isn't used, so that naming the level that a seed draws changes nothing.
    const uint64_t draw = slot.stream.Next();
    const LevelRange& range = settings_.levels;
    slot.level_id = level_id.value_or(range.count > 0 ? range.At(draw % range.count) : kNoLevel);
    levels_.Start(slot.level_id, slot.state);
  }

  void StepSlot(int i, Action action, const Outputs& out) {
    Slot& slot = slots_[i];
    Points points = 0;
    if (!Ended(slot)) [[likely]] {
      if (!settings_.sticky_actions.Draw(slot.stream)) slot.last_action = action;
      points = Advance<G>(slot.state, slot.last_action);
    } else if (settings_.autoreset != Autoreset::kDisabled) {
      StartEpisode(slot);
    }
    out.reward[i] = static_cast<float>(settings_.sign_reward ? points > 0 : points);
    out.terminated[i] = slot.state.status.over();
    out.truncated[i] = OutOfSteps(slot);
    if (settings_.autoreset == Autoreset::kSameStep && Ended(slot)) {
      WriteReport(i, i + 1, out.final_obs, out.final_info);
      StartEpisode(slot);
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
    SnapshotReader reader(G::kDescription, snapshot);
    MemberWalker walker([&](const char* name, int64_t, int64_t min, int64_t max) {
      return InRange(name, reader.Take(), min, max);
    });
    Slot slot;
    slot.Fields(walker);
    reader.Finish();
    G::Check(slot.state);
    const FieldShape field = G::FieldOf(slot.state);
    if (field.width != field_.width || field.height != field_.height) {
      throw std::invalid_argument(Concat("its level is ", field.width, " x ", field.height,
                                         " cells, and this environment's is ", field_.width, " x ",
                                         field_.height));
    }
    return slot;
  }

  EnvSettings settings_;
  LevelSource<G> levels_;
  FieldShape field_;
  Observer observer_;
  int group_size_ = std::max<int>(1, kGroupBytes / (sizeof(Slot) + observer_.bytes()));
  std::vector<Slot> slots_;
};

}  // namespace gridcade
