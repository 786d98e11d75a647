#include "envs/obs/bit_planes.h"

namespace gridcade {

BitPlanes::BitPlanes(const Description& game, const FieldShape& field)
    : field_(field),
      num_channels_(game.num_channels()),
      num_gauges_(static_cast<int>(game.gauges.size())) {
  std::fill_n(planes_.begin(), num_channels_, std::array<BitRow, kMaxSide>{});
}

void BitPlanes::DrawGauges() {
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
