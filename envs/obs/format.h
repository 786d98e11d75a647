// The options that say what an observation is.
#pragma once

namespace gridcade {

enum class ObsKind { kPlanes, kPacked, kRgb, kSparse, kObjects };

struct ObsOptions {
  ObsKind kind = ObsKind::kPlanes;
  bool channels_last = false;
  bool floats = false;
  int view = 0;  // The side of the square, or 0 for the whole field.
  bool common = false;
};

}  // namespace gridcade
