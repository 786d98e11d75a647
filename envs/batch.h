// The C++ user's batch: an engine with memory of its own, seen through Eigen maps.
//
//   gridcade::Batch batch = gridcade::MakeBatch("pacman", 1024, {{"lives", "1"}});
//   batch.Reset(0);
//   batch.actions().setConstant(2);
//   batch.Step();
//   float total = batch.rewards().sum();
#pragma once

#include <Eigen/Core>
#include <concepts>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <vector>

#include "envs/buffers.h"
#include "envs/engine.h"

namespace gridcade {

// The maps stay valid as long as the batch does. Reset and Step overwrite what they show.
class Batch {
 public:
  template <class T>
  using Column = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;
  template <class T>
  using Table = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

  explicit Batch(std::unique_ptr<Engine> engine)
      : engine_(std::move(engine)), buffers_(*engine_), actions_(size()), narrowed_(size()) {}

  int size() const { return engine_->num_envs(); }
  const Description& game() const { return engine_->game(); }
  // Snapshots and agents need the engine. Call Refresh after changing states through it.
  Engine& engine() { return *engine_; }

  // A template, so that Reset({}) is the empty request and not seed 0.
  void Reset(std::integral auto seed) { Reset({.seeds = SeedsFrom(seed, size())}); }
  void Reset(const ResetRequest& request = {}) { engine_->Reset(request, out()); }
  void Refresh() { engine_->Report(out()); }

  // What the next Step does. They start as 0.
  Eigen::Map<Eigen::ArrayXi> actions() { return {actions_.data(), size()}; }

  void Step() {
    for (int slot = 0; slot < size(); ++slot) {
      const int action = actions_[slot];
      if (action < 0 || action >= engine_->spaces().num_actions()) {
        engine_->RefuseAction(slot, std::to_string(action));
      }
      narrowed_[slot] = static_cast<Action>(action);
    }
    engine_->Step(narrowed_, out());
  }

  // One flattened observation a row. T is float with dtype=float32, int32_t with obs=sparse, and
  // int16_t with obs=objects.
  template <class T = uint8_t>
  Table<T> observations() const {
    return Rows<T>(out().obs);
  }
  // In same-step mode, the last observations of the episodes that have just ended.
  template <class T = uint8_t>
  Table<T> final_observations() const {
    if (!out().final_obs) throw std::invalid_argument("this needs autoreset_mode=SameStep");
    return Rows<T>(out().final_obs);
  }

  Column<float> rewards() const { return {out().reward, size()}; }
  Column<bool> terminated() const { return {out().terminated, size()}; }
  Column<bool> truncated() const { return {out().truncated, size()}; }
  Column<int64_t> scores() const { return {out().info.score, size()}; }
  Column<int64_t> lives() const { return {out().info.lives, size()}; }
  Column<int64_t> stages() const { return {out().info.stage, size()}; }
  Column<int64_t> level_ids() const { return {out().info.level_id, size()}; }
  // The last step's, with a column for each of EventsOf(game()) and then zeros.
  Table<uint8_t> events() const {
    if (!out().events) throw std::invalid_argument("this needs events=true");
    return {out().events->data(), size(), sizeof(EventCounts)};
  }

 private:
  const Outputs& out() const { return buffers_.outputs(); }

  template <class T>
  Table<T> Rows(const uint8_t* bytes) const {
    static_assert(std::is_same_v<T, uint8_t> || std::is_same_v<T, float> ||
                  std::is_same_v<T, int32_t> || std::is_same_v<T, int16_t>);
    const ObsOptions& obs = engine_->settings().obs;
    if ((obs.kind == ObsKind::kSparse) != std::is_same_v<T, int32_t>) {
      throw std::invalid_argument("observations<int32_t> goes with obs=sparse, and only with it");
    }
    if ((obs.kind == ObsKind::kObjects) != std::is_same_v<T, int16_t>) {
      throw std::invalid_argument("observations<int16_t> goes with obs=objects, and only with it");
    }
    if (obs.floats != std::is_same_v<T, float>) {
      throw std::invalid_argument("observations<float> goes with dtype=float32, and only with it");
    }
    return {reinterpret_cast<const T*>(bytes), size(),
            static_cast<Eigen::Index>(engine_->obs_bytes() / sizeof(T))};
  }

  std::unique_ptr<Engine> engine_;
  Buffers buffers_;
  std::vector<int> actions_;
  std::vector<Action> narrowed_;
};

// Takes the options that Python does, as text. obs=rgb needs the renderer's `make_painter`.
inline Batch MakeBatch(std::string_view game, int64_t num_envs, const Options& options = {},
                       PainterFactory make_painter = nullptr) {
  return Batch(std::make_unique<Engine>(game, num_envs, options, make_painter));
}

}  // namespace gridcade
