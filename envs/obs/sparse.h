// obs=sparse: the planes as a short list of feature numbers, sharp near the player and coarse far
// away. It is made from recorded planes, so it can show nothing that they don't.
//
// The centre is the middle one, in reading order, of the cells of all kPlayer planes, or the middle
// of the field if there is none. An offset is measured from there, the short way round where the
// field wraps. A plane's kind decides which of these features its cells give:
//
//   offset  one for each cell that is within `reach` of the centre on both axes
//   bin     one for each of 9 x 9 bins that holds a cell; they end 0, 2, 5 and 10 cells away
//   place   one for each cell's place on the field
//
// A kPlayer plane that holds the centre gives its place, its column and its row. A gauge gives its
// length if that is not 0, and its length over 3 if that is not 0.
//
// No feature is listed twice, and 0 pads the list. The gauges come first, and then the planes by
// kind, in the order of kSparseDetails. Features that don't fit in the list are left out. Numbers
// and the list's length depend only on the game, so they mean the same on every level.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "envs/obs/bit_planes.h"

namespace gridcade {

using Feature = int32_t;

struct SparseDetail {
  PlaneKind kind;
  int reach;  // Cells. 0 gives no offsets.
  bool bins;
  bool places;
  int room;  // What a plane adds to the list's length. Planes share the list.
};

inline constexpr std::array<SparseDetail, 7> kSparseDetails = {{
    {PlaneKind::kPlayer, 0, false, false, 3},
    {PlaneKind::kTracked, 15, true, true, 9},
    {PlaneKind::kFew, 15, true, false, 6},
    {PlaneKind::kSwarm, 7, false, false, 12},
    {PlaneKind::kTerrain, 2, false, false, 16},
    {PlaneKind::kMany, 3, true, false, 80},
    {PlaneKind::kAnything, 0, false, true, 64},
}};

class SparseWriter {
 public:
  explicit SparseWriter(const Description& game);

  // Every feature is below this, 0 included.
  int num_features() const { return num_features_; }
  int length() const { return length_; }

  // Writes length() features.
  void Write(const BitPlanes& planes, Feature* out) const;

 private:
  // A plane, and the first number of each sort of feature that it has.
  struct Plane {
    int channel;
    SparseDetail detail;
    Feature offsets;
    Feature bins;
    Feature places;
  };
  class List;

  int num_gauges_;
  int num_players_ = 0;
  std::vector<Plane> planes_;  // In the order of the list, so the player's come first.
  int num_features_;
  int length_;
};

}  // namespace gridcade
