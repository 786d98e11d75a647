// Writes observations in the format that the options ask for.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "envs/base/platform.h"
#include "envs/core/options.h"
#include "envs/obs/painter.h"
#include "envs/obs/roles.h"
#include "envs/obs/sparse.h"
#include "envs/obs/view.h"
#include "envs/obs/writers.h"

namespace gridcade {

class Observer {
 public:
  // `make_painter` may be null unless the options ask for images. `object_rows` is 0 for a game
  // without objects.
  Observer(const Description& game, const FieldShape& field, const ObsOptions& options,
           PainterFactory make_painter, int object_rows);

  // Of one observation. A sparse one is {length, 1, 1}, and objects are {rows, columns, 1}.
  const std::array<int, 3>& shape() const { return shape_; }
  size_t bytes() const { return bytes_; }

  // Writes the observations of `count` states, which `state_at(i)` gives, one after another.
  template <AnyGame G>
  void Write(int count, const auto& state_at, uint8_t* out) const {
    const int view = options_.view;
    switch (route_) {
      case Route::kPlanes:
        return WriteDirectly<G>(count, state_at, out,
                                [expand = expand_](FieldShape field, uint8_t* to) {
                                  return PlanesWriter(G::kDescription, field, expand, to);
                                });
      case Route::kPacked:
        return WriteDirectly<G>(count, state_at, out, [](FieldShape field, uint8_t* to) {
          return PackedWriter(G::kDescription, field, to);
        });
      case Route::kBitPlanes:
        for (int i = 0; i < count; ++i) WriteByBitPlanes<G>(state_at(i), out + i * bytes_);
        return;
      case Route::kCommonPlanes:
        for (int i = 0; i < count; ++i) {
          PlanesWriter writer(kCommonSpaces, {view, view}, expand_, out + i * bytes_);
          ObserveRolesInView<G>(state_at(i), view, writer);
        }
        return;
      case Route::kCommonPacked:
        std::memset(out, 0, count * bytes_);
        for (int i = 0; i < count; ++i) {
          PackedWriter writer(kCommonSpaces, {view, view}, out + i * bytes_);
          ObserveRolesInView<G>(state_at(i), view, writer);
        }
        return;
      case Route::kCommonBitPlanes:
        for (int i = 0; i < count; ++i) WriteByRoles<G>(state_at(i), out + i * bytes_);
        return;
      case Route::kPainter:
        for (int i = 0; i < count; ++i) painter_->Paint(&state_at(i), out + i * bytes_);
        return;
    }
  }

  // In the place of Write, with obs=objects.
  template <AnyGame G>
  void WriteObjects(const typename G::State& state, const RowKeys& rows, uint8_t* out) const {
    std::memset(out, 0, bytes_);
    ObjectWriter writer(rows, reinterpret_cast<int16_t*>(out));
    if constexpr (GameWithObjects<G>) G::ListObjects(state, writer);
  }

 private:
  enum class Route {
    kPlanes,
    kPacked,
    kBitPlanes,
    kCommonPlanes,
    kCommonPacked,
    kCommonBitPlanes,
    kPainter
  };

  // `make_writer(field, out)` returns a plane writer.
  template <class G>
  void WriteDirectly(int count, auto state_at, uint8_t* out, auto make_writer) const {
    // Copies, since the compiler must assume that each byte written may change a member.
    const int view = options_.view;
    const size_t bytes = bytes_;
    if (!decltype(make_writer({}, out))::kClears) std::memset(out, 0, count * bytes);
    for (int i = 0; view == 0 && i < count; ++i)
      ObserveWhole<G>(state_at(i), out + i * bytes, make_writer);
    for (int i = 0; view != 0 && i < count; ++i) {
      auto writer = make_writer({view, view}, out + i * bytes);
      ObserveView<G>(state_at(i), view, writer);
    }
  }

  // A game whose field varies may name its usual one as kStandardField, and gets a faster writer
  // whose sizes are constants.
  template <class G>
  GRIDCADE_FLATTEN static void ObserveWhole(const typename G::State& state, uint8_t* out,
                                            auto make_writer) {
    const FieldShape field = G::FieldOf(state);
    if constexpr (requires { G::kStandardField; }) {
      if (field.width == G::kStandardField.width && field.height == G::kStandardField.height) {
        auto writer = make_writer(G::kStandardField, out);
        return G::Observe(state, writer);
      }
    }
    auto writer = make_writer(field, out);
    G::Observe(state, writer);
  }

  template <class G>
  void WriteByBitPlanes(const typename G::State& state, uint8_t* out) const {
    const int view = options_.view;
    BitPlanes bits(G::kDescription, view != 0 ? FieldShape{view, view} : G::FieldOf(state));
    view != 0 ? ObserveView<G>(state, view, bits) : G::Observe(state, bits);
    Convert(bits, out);
  }

  template <class G>
  void WriteByRoles(const typename G::State& state, uint8_t* out) const {
    const int side = options_.view != 0 ? options_.view : kMaxSide;
    const bool square = options_.kind != ObsKind::kSparse;
    BitPlanes bits(kCommonSpaces, square ? FieldShape{side, side} : G::FieldOf(state));
    options_.view != 0 ? ObserveRolesInView<G>(state, side, bits) : ObserveRoles<G>(state, bits);
    Convert(bits, out);
  }

  void Convert(BitPlanes& bits, uint8_t* out) const;

  const Description& game_;  // Or the common spaces.
  ObsOptions options_;
  Route route_ = Route::kBitPlanes;
  ExpandRows expand_ = FastestExpandRows();
  std::unique_ptr<Painter> painter_;
  SparseWriter sparse_{game_};
  std::array<int, 3> shape_{};
  size_t bytes_ = 0;
};

}  // namespace gridcade
