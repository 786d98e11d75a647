#include "envs/obs/observer.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade {
namespace {

template <class T>
void ScatterChannelsLast(const BitPlanes& bits, T* out) {
  const int channels = bits.num_channels();
  const FieldShape& field = bits.field();
  std::fill_n(out, field.height * field.width * channels, T{0});
  for (int channel = 0; channel < channels; ++channel) {
    T* cells = out + channel;
    for (BitRow row : bits.plane(channel)) {
      for (; row != 0; row &= row - 1) cells[std::countr_zero(row) * channels] = 1;
      cells += field.width * channels;
    }
  }
}

}  // namespace

Observer::Observer(const Description& game, const FieldShape& field, const ObsOptions& options,
                   PainterFactory make_painter, int object_rows)
    : game_(options.common ? kCommonSpaces : game), options_(options) {
  shape_ = {game_.num_channels(), field.height, field.width};
  if (options.common) {
    route_ = Route::kCommonBitPlanes;
    shape_[1] = shape_[2] = kMaxSide;
  }
  if (options.view != 0) shape_[1] = shape_[2] = options.view;
  const bool direct = !options.channels_last && !options.floats &&
                      static_cast<int>(game_.gauges.size()) <= shape_[1] &&
                      (!options.common || options.view != 0);
  switch (options.kind) {
    case ObsKind::kPlanes:
      if (direct) route_ = options.common ? Route::kCommonPlanes : Route::kPlanes;
      break;
    case ObsKind::kPacked:
      if (direct) route_ = options.common ? Route::kCommonPacked : Route::kPacked;
      shape_[2] = PackedRowBytes(shape_[2]);
      break;
    case ObsKind::kRgb:
      if (!make_painter)
        throw std::invalid_argument("obs=rgb needs the renderer, which is left out");
      route_ = Route::kPainter;
      painter_ = make_painter(game, field, options);
      shape_ = {3, painter_->height(), painter_->width()};
      break;
    case ObsKind::kSparse:
      shape_ = {kSparseLength, 1, 1};
      bytes_ = kSparseLength * sizeof(Feature);
      return;
    case ObsKind::kObjects:
      if (object_rows == 0) throw std::invalid_argument(Concat(game.name, " has no obs=objects"));
      shape_ = {object_rows, kObjectColumns, 1};
      bytes_ = sizeof(int16_t) * object_rows * kObjectColumns;
      return;
  }
  if (options.channels_last) std::rotate(shape_.begin(), shape_.begin() + 1, shape_.end());
  bytes_ = (options.floats ? sizeof(float) : 1) * shape_[0] * shape_[1] * shape_[2];
}

void Observer::Convert(BitPlanes& bits, uint8_t* out) const {
  if (options_.kind == ObsKind::kSparse)
    return sparse_.Write(bits, reinterpret_cast<Feature*>(out));
  bits.DrawGauges();
  auto* floats = reinterpret_cast<float*>(out);
  if (options_.channels_last) {
    return options_.floats ? ScatterChannelsLast(bits, floats) : ScatterChannelsLast(bits, out);
  }

  const FieldShape& field = bits.field();
  const int cells = field.width * field.height;
  for (int channel = 0; channel < bits.num_channels(); ++channel) {
    if (options_.kind == ObsKind::kPacked) {
      PackedWriter(game_, field, out).Rows(channel, bits.plane(channel));
    } else if (options_.floats) {
      std::array<uint8_t, kMaxSide * kMaxSide> plane;
      expand_(bits.plane(channel), field.width, plane.data());
      std::copy_n(plane.begin(), cells, floats + channel * cells);
    } else {
      expand_(bits.plane(channel), field.width, out + channel * cells);
    }
  }
}

}  // namespace gridcade
