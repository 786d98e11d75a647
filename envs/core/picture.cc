#include "envs/core/picture.h"

namespace gridcade {
namespace {

int Wrap(int value, int size) { return ((value % size) + size) % size; }

}  // namespace

Picture::Picture(const Description& game, const Field& field)
    : field_(field),
      num_channels_(game.num_channels()),
      num_gauges_(static_cast<int>(game.gauges.size())) {
  std::fill_n(planes_.begin(), num_channels_, std::array<BitRow, kMaxSide>{});
}

void Picture::Crop(int side) {
  const int left = focus_.x - side / 2;
  const int top = focus_.y - side / 2;

  // Multiplying a row by `tiling` lays copies of it side by side, wherever the view shows one.
  uint64_t tiling = 0;
  int shift = 0;
  if (field_.wraps_x) {
    for (int x = 0; x < 2 * kMaxSide; x += field_.width) tiling |= uint64_t{1} << x;
    shift = Wrap(left, field_.width);
  } else if (left > -side && left < field_.width) {
    tiling = uint64_t{1} << std::max(-left, 0);
    shift = std::max(left, 0);
  }

  std::array<int, kMaxSide> source_row;
  std::array<BitRow, kMaxSide> mask;
  for (int y = 0; y < side; ++y) {
    source_row[y] = Wrap(top + y, field_.height);
    mask[y] = field_.wraps_y || source_row[y] == top + y ? FirstBits(side) : 0;
  }

  for (int channel = 0; channel < num_channels_; ++channel) {
    const std::array<BitRow, kMaxSide> whole = planes_[channel];
    for (int y = 0; y < side; ++y) {
      planes_[channel][y] = static_cast<BitRow>((whole[source_row[y]] * tiling) >> shift) & mask[y];
    }
  }
  field_ = {side, side};
}

void Picture::DrawGauges() {
  // With fewer rows than gauges, the gauges share the plane's cells evenly, in reading order.
  const int length =
      std::min(field_.width, field_.width * field_.height / std::max(num_gauges_, 1));
  for (int gauge = 0; gauge < num_gauges_; ++gauge) {
    const int first = gauge * length;
    const int y = first / field_.width;
    const uint64_t bar =
        uint64_t{FirstBits(GaugeCells(gauges_[gauge].value, gauges_[gauge].max, length))}
        << (first % field_.width);
    planes_[num_channels_ - 1][y] |= static_cast<BitRow>(bar) & FirstBits(field_.width);
    planes_[num_channels_ - 1][y + 1] |= static_cast<BitRow>(bar >> field_.width);
  }
}

}  // namespace gridcade
