#include "envs/obs/bit_planes.h"

namespace gridcade {

BitPlanes::BitPlanes(const Description& game, const FieldShape& field)
    : field_(field),
      num_channels_(game.num_channels()),
      num_gauges_(static_cast<int>(game.gauges.size())) {
  std::fill_n(planes_.begin(), num_channels_, std::array<BitRow, kMaxSide>{});
}

void BitPlanes::DrawGauges() {
  for (int gauge = 0; gauge < num_gauges_; ++gauge) {
    const int first = gauge * gauge_room_;
    const int y = first / field_.width;
    const uint64_t bar = uint64_t{FirstBits(GaugeLength(gauge))} << (first % field_.width);
    planes_[num_channels_ - 1][y] |= static_cast<BitRow>(bar) & FirstBits(field_.width);
    planes_[num_channels_ - 1][y + 1] |= static_cast<BitRow>(bar >> field_.width);
  }
}

}  // namespace gridcade
