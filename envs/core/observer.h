// Writes observations in the format that the options ask for.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "envs/core/options.h"
#include "envs/core/painter.h"
#include "envs/core/writers.h"

namespace gridcade {

class Observer {
 public:
  // `make_painter` may be null unless the options ask for images.
  Observer(const Description& game, const Field& field, const ObsOptions& options,
           PainterFactory make_painter);

  // Of one observation.
  const std::array<int, 3>& shape() const { return shape_; }
  size_t bytes() const { return bytes_; }

  // Writes the observations of `count` states, which `state_at(i)` gives, one after another.
  template <AnyGame G>
  void Write(int count, const auto& state_at, uint8_t* out) const {
    const auto each = [&, bytes = bytes_](const auto& write) {
      for (int i = 0; i < count; ++i) write(state_at(i), out + i * bytes);
    };
    switch (route_) {
      case Route::kPlanes:
        std::memset(out, 0, count * bytes_);
        return each([expand = expand_](const auto& state, uint8_t* to) {
          ObserveWith<G>(state, [&](const Field& field) {
            return PlanesWriter(G::kDescription, field, expand, to);
          });
        });
      case Route::kPacked:
        std::memset(out, 0, count * bytes_);
        return each([](const auto& state, uint8_t* to) {
          ObserveWith<G>(
              state, [&](const Field& field) { return PackedWriter(G::kDescription, field, to); });
        });
      case Route::kPicture:
        return each([&](const auto& state, uint8_t* to) {
          Picture picture(G::kDescription, G::FieldOf(state));
          G::Observe(state, picture);
          Convert(picture, to);
        });
      case Route::kPainter:
        return each([&](const auto& state, uint8_t* to) { painter_->Paint(&state, to); });
    }
  }

 private:
  enum class Route { kPlanes, kPacked, kPicture, kPainter };

  void Convert(Picture& picture, uint8_t* out) const;

  const Description& game_;
  ObsOptions options_;
  Route route_ = Route::kPicture;
  ExpandRows expand_ = FastestExpandRows();
  std::unique_ptr<Painter> painter_;
  std::array<int, 3> shape_{};
  size_t bytes_ = 0;
};

}  // namespace gridcade
