// Writes observations in the format that the options ask for.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "envs/base/platform.h"
#include "envs/core/options.h"
#include "envs/obs/expand.h"
#include "envs/obs/packed.h"
#include "envs/obs/painter.h"
#include "envs/obs/roles.h"
#include "envs/obs/sparse.h"
#include "envs/obs/view.h"

namespace gridcade {

// Items of one type, equally far apart.
template <class T>
struct Strided {
  const void* first = nullptr;
  size_t stride = 0;

  const T* At(size_t i) const {
    const void* item = static_cast<const char*>(first) + i * stride;
    return static_cast<const T*>(item);
  }
  Strided From(size_t i) const { return {At(i), stride}; }
};

// All of observing that depends on the game's type.
struct GameObserver {
  template <AnyGame G>
  static GameObserver For(const FieldShape& field) {
    GameObserver game = {G::kDescription, field, FastestBuildOf<PackEach<G>>(),
                         FastestBuildOf<PackViews<G>>(), FastestBuildOf<RecordEach<G>>()};
    if constexpr (GameWithObjects<G>) {
      game.object_rows = G::ObjectRows(field);
      game.list_objects = [](const void* state, ObjectWriter& out) {
        G::ListObjects(*static_cast<const typename G::State*>(state), out);
      };
    }
    return game;
  }

  const Description& description;
  FieldShape field;
  // Into cleared memory, `bytes` apart.
  void (*pack)(Strided<void> states, int count, uint8_t* out, int bytes);
  // The same for views. It stops at the first that it can't write, and returns how many it did.
  int (*pack_views)(Strided<void> states, int count, int side, uint8_t* out, int bytes);
  void (*record)(Strided<void> states, int count, BitPlanes* out);
  void (*list_objects)(const void* state, ObjectWriter& out) = nullptr;
  int object_rows = 0;

 private:
  template <class G>
  static void PackEach(Strided<void> states, int count, uint8_t* out, int bytes) {
    for (int i = 0; i < count; ++i, out += bytes) {
      Pack<G>(*static_cast<const typename G::State*>(states.At(i)), out);
    }
  }
  template <class G>
  static int PackViews(Strided<void> states, int count, int side, uint8_t* out, int bytes) {
    for (int i = 0; i < count; ++i, out += bytes) {
      if (!TryPackView<G>(*static_cast<const typename G::State*>(states.At(i)), side, out))
        return i;
    }
    return count;
  }
  template <class G>
  static void RecordEach(Strided<void> states, int count, BitPlanes* out) {
    for (int i = 0; i < count; ++i) {
      Record<G>(*static_cast<const typename G::State*>(states.At(i)), out[i]);
    }
  }
};

class Observer {
 public:
  // `make_painter` may be null unless the options ask for images.
  Observer(const GameObserver& game, const ObsOptions& options, PainterFactory make_painter);

  const GameObserver& game() const { return game_; }
  // Of one observation. A sparse one is {length, 1, 1}, and objects are {rows, columns, 1}.
  const std::array<int, 3>& shape() const { return shape_; }
  size_t bytes() const { return bytes_; }
  // With obs=planes or obs=packed.
  const PlanesShape& planes() const { return planes_; }

  // Writes `count` observations, one after another. Only obs=objects needs `rows`.
  void Write(Strided<void> states, Strided<RowKeys> rows, int count, uint8_t* out) const;

 private:
  void WritePacked(Strided<void> states, int count, uint8_t* out) const;
  void WritePlanes(Strided<void> states, int count, uint8_t* out) const;
  void WriteRecorded(Strided<void> states, int count, uint8_t* out, size_t bytes) const;
  static void Convert(const Observer& self, BitPlanes& planes, uint8_t* out);

  GameObserver game_;
  ObsOptions options_;
  PlanesShape planes_;
  RoleMerger roles_;
  SparseWriter sparse_;
  void (*convert_)(const Observer& self, BitPlanes& planes, uint8_t* out);
  std::optional<Expander> expander_;
  std::unique_ptr<Painter> painter_;
  std::array<int, 3> shape_{};
  size_t bytes_ = 0;
};

}  // namespace gridcade
