#include "envs/obs/sparse.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace gridcade {
namespace {

using Rows = std::span<const BitRow, kMaxSide>;

constexpr int kPlaces = kMaxSide * kMaxSide;
constexpr int kGaugeStep = 3;
constexpr int kGaugeFeatures = kMaxSide + kMaxSide / kGaugeStep;

// The offsets within this reach fit in one 64-bit word.
constexpr int kMaxWindowReach = 3;

constexpr std::array<int, 4> kBinEnds = {0, 2, 5, 10};
constexpr int kBins = 2 * kBinEnds.size() + 1;  // On each axis.

// These two count from offset -kMaxSide.
constexpr auto kBinOf = [] {
  std::array<uint8_t, 2 * kMaxSide> bins{};
  for (int offset = -kMaxSide; offset < kMaxSide; ++offset) {
    int ring = 0;
    for (const int end : kBinEnds) ring += std::max(offset, -offset) > end;
    bins[offset + kMaxSide] = kBins / 2 + (offset < 0 ? -ring : ring);
  }
  return bins;
}();
constexpr auto kBitsOfBin = [] {
  std::array<uint64_t, kBins> bits{};
  for (int bit = 0; bit < 2 * kMaxSide; ++bit) bits[kBinOf[bit]] |= uint64_t{1} << bit;
  return bits;
}();

// Bit y says whether row y has a cell.
BitRow RowsInUse(Rows rows) {
  static constexpr auto kBit = [] {
    std::array<BitRow, kMaxSide> bits{};
    for (int y = 0; y < kMaxSide; ++y) bits[y] = BitRow{1} << y;
    return bits;
  }();
  BitRow used = 0;
  for (int y = 0; y < kMaxSide; ++y) used |= kBit[y] & -BitRow{rows[y] != 0};
  return used;
}

// One axis of the field, as seen from the centre.
class Axis {
 public:
  Axis(int centre_cell, int size, bool wraps)
      : centre(centre_cell),
        size_(size),
        before_(wraps ? size / 2 : centre),
        first_(centre - before_ + (centre < before_ ? size : 0)) {}

  int OffsetOf(int cell) const { return cell - first_ + (cell < first_ ? size_ : 0) - before_; }
  bool Has(int offset) const { return offset >= -before_ && offset < size_ - before_; }
  int CellAt(int offset) const {
    const int cell = first_ + before_ + offset;
    return cell - (cell >= size_ ? size_ : 0);
  }
  // Moves each cell's bit to its offset + kMaxSide.
  uint64_t Centred(BitRow cells) const {
    const uint64_t twice = cells | uint64_t{cells} << size_;
    return (twice >> first_ & FirstBits(size_)) << (kMaxSide - before_);
  }

  int centre;

 private:
  int size_;
  int before_;  // How many cells have negative offsets.
  int first_;   // The cell with the lowest offset.
};

// Which bins hold a cell, in reading order.
struct Bins {
  static constexpr int kRowsInWord = 64 / kBins;

  void Set(int row, uint64_t columns) {
    words[row / kRowsInWord] |= columns << (row % kRowsInWord * kBins);
  }

  std::array<uint64_t, 2> words{};
};

}  // namespace

// The list as it is made. It has room for one more plane than fits, whatever that holds.
class SparseWriter::List {
 public:
  int size() const { return static_cast<int>(end_ - features_.data()); }
  const Feature* data() const { return features_.data(); }

  void Add(Feature feature, bool present = true) {
    *end_ = feature;
    end_ += present;
  }

  void AddBits(Feature first, uint64_t bits) {
    for (; bits != 0; bits &= bits - 1) Add(first + std::countr_zero(bits));
  }

  void AddBins(Feature first, const Bins& bins) {
    AddBits(first, bins.words[0]);
    AddBits(first + Bins::kRowsInWord * kBins, bins.words[1]);
  }

  template <bool BinsOrPlaces>
  void AddCellByCell(const Plane& plane, Rows rows, const Axis& across, const Axis& down) {
    BitRow used = RowsInUse(rows);
    if (used == 0) return;
    const auto [kind, reach, has_bins, has_places] = plane.detail;
    const Feature centre = plane.offsets + reach * (2 * reach + 1) + reach;
    Bins bins;
    for (; used != 0; used &= used - 1) {
      const int y = std::countr_zero(used);
      const int dy = down.OffsetOf(y);
      BitRow row = rows[y];
      do {
        const int x = std::countr_zero(row);
        const int dx = across.OffsetOf(x);
        Add(centre + dy * (2 * reach + 1) + dx,
            (reach > 0) & (std::max(std::abs(dx), std::abs(dy)) <= reach));
        if constexpr (BinsOrPlaces) {
          Add(plane.places + y * kMaxSide + x, has_places);
          bins.Set(kBinOf[dy + kMaxSide], uint64_t{1} << kBinOf[dx + kMaxSide]);
        }
      } while ((row &= row - 1) != 0);
    }
    if (BinsOrPlaces && has_bins) AddBins(plane.bins, bins);
  }

  // The same result for a short reach and no places, in a time that doesn't grow with the cells.
  void AddRowByRow(const Plane& plane, Rows rows, const Axis& across, const Axis& down) {
    const int reach = plane.detail.reach;
    const int side = 2 * reach + 1;
    uint64_t window = 0;
    for (int dy = -reach; dy <= reach; ++dy) {
      if (!down.Has(dy)) continue;
      const uint64_t near = across.Centred(rows[down.CellAt(dy)]) >> (kMaxSide - reach);
      window |= (near & FirstBits(side)) << ((dy + reach) * side);
    }
    if (plane.detail.kind == PlaneKind::kTerrain)
      return Add(plane.offsets + static_cast<Feature>(window) - 1, window != 0);
    AddBits(plane.offsets, window);
    if (!plane.detail.bins) return;

    BitRow used = RowsInUse(rows);
    if (used == 0) return;
    std::array<BitRow, kBins> bands{};
    for (; used != 0; used &= used - 1) {
      const int y = std::countr_zero(used);
      bands[kBinOf[down.OffsetOf(y) + kMaxSide]] |= rows[y];
    }
    Bins bins;
    for (int band = 0; band < kBins; ++band) {
      const uint64_t cells = across.Centred(bands[band]);
      uint64_t columns = 0;
      for (int bin = 0; bin < kBins; ++bin)
        columns |= uint64_t{(cells & kBitsOfBin[bin]) != 0} << bin;
      bins.Set(band, columns);
    }
    AddBins(plane.bins, bins);
  }

 private:
  std::array<Feature, kSparseLength + 2 * kPlaces + kBins * kBins + 1> features_;
  Feature* end_ = features_.data();
};

// The list when the features don't all fit. It is made anew, so that one that fits pays nothing.
class SparseWriter::FullList {
 public:
  // `first` has the features of the gauges and the player.
  GRIDCADE_NOINLINE void Write(std::span<const Feature> first, Feature* out) const {
    const int wanted = kSparseLength - static_cast<int>(first.size());
    std::array<Found, 3 * kSparseLength> found;
    size_t count = 0;
    ForEach([&](Feature feature, int distance) {
      if (count == found.size()) count = KeepNearest(found, wanted);
      found[count++] = {feature, distance};
    });
    const auto all = std::span(found).first(count);
    out = std::ranges::copy(first, out).out;
    for (const Found& kept : all.first(KeepNearest(all, wanted))) *out++ = kept.feature;
  }

  const BitPlanes& planes;
  std::span<const Plane> described;
  Axis across;
  Axis down;
  BitPlanes::Place player;

 private:
  static constexpr int kFar = kMaxSide;

  struct Found {
    Feature feature;
    int distance;
  };

  // Moves them to the front, in the same order, and returns how many they are.
  static size_t KeepNearest(std::span<Found> found, int wanted) {
    std::array<int, kFar + 1> room{};  // By distance.
    for (const Found& one : found) ++room[one.distance];
    for (int& count : room) {
      count = std::min(count, wanted);
      wanted -= count;
    }
    size_t kept = 0;
    for (const Found one : found) {
      found[kept] = one;
      kept += room[one.distance]-- > 0;
    }
    return kept;
  }

  int DistanceOf(int x, int y) const {
    return std::min(1 + CellsApart(planes.field(), {x, y}, player), kFar);
  }

  // Calls visit(feature, distance) plane by plane. Terrain is at distance 0, and
  // a cell at 1 or more.
  void ForEach(const auto& visit) const {
    std::array<int, kMaxSide> column_distances;
    for (int x = 0; x < planes.field().width; ++x) column_distances[x] = DistanceOf(x, player.y);
    for (const Plane& plane : described) {
      if (plane.detail.kind != PlaneKind::kTerrain) {
        ForEachOf(plane, column_distances, visit);
        continue;
      }
      List pattern;
      pattern.AddRowByRow(plane, planes.padded_plane(plane.channel), across, down);
      if (pattern.size() > 0) visit(*pattern.data(), 0);
    }
  }

  void ForEachOf(const Plane& plane, std::span<const int> column_distances,
                 const auto& visit) const {
    const auto [kind, reach, has_bins, has_places] = plane.detail;
    std::array<uint8_t, kBins * kBins> bins;  // The distance of each one's nearest cell, or 0.
    bins.fill(0);
    const Rows rows = planes.padded_plane(plane.channel);
    for (BitRow used = RowsInUse(rows); used != 0; used &= used - 1) {
      const int y = std::countr_zero(used);
      const int dy = down.OffsetOf(y);
      const bool in_reach = reach > 0 && std::abs(dy) <= reach;
      if (!in_reach && !has_bins && !has_places) continue;
      const int row_distance = DistanceOf(player.x, y);
      for (BitRow row = rows[y]; row != 0; row &= row - 1) {
        const int x = std::countr_zero(row);
        const int dx = across.OffsetOf(x);
        const int distance = std::max(row_distance, column_distances[x]);
        if (in_reach && std::abs(dx) <= reach) {
          visit(plane.offsets + (dy + reach) * (2 * reach + 1) + dx + reach, distance);
        }
        if (has_places) visit(plane.places + y * kMaxSide + x, distance);
        uint8_t& bin = bins[kBinOf[dy + kMaxSide] * kBins + kBinOf[dx + kMaxSide]];
        if (bin == 0 || distance < bin) bin = static_cast<uint8_t>(distance);
      }
    }
    for (int bin = 0; has_bins && bin < kBins * kBins; ++bin) {
      if (bins[bin] != 0) visit(plane.bins + bin, bins[bin]);
    }
  }
};

std::span<const Feature> WithoutPadding(const Feature* obs) {
  // Two short counts, which unlike a search have no branch to mispredict.
  constexpr int kBlock = 16;
  static_assert(kSparseLength % kBlock == 0);
  size_t blocks = 0;
  for (int end = kBlock; end < kSparseLength; end += kBlock) blocks += obs[end - 1] != 0;
  int rest = 0;
  for (int i = 0; i < kBlock; ++i) rest += obs[blocks * kBlock + i] != 0;
  return {obs, blocks * kBlock + rest};
}

SparseWriter::SparseWriter(const Description& game)
    : num_gauges_(static_cast<int>(game.gauges.size())),
      num_features_(1 + num_gauges_ * kGaugeFeatures) {
  const auto take = [&](int count) { return (num_features_ += count) - count; };
  for (const SparseDetail& detail : kSparseDetails) {
    const bool player = detail.kind == PlaneKind::kPlayer;
    const int side = detail.reach > 0 ? 2 * detail.reach + 1 : 0;
    const int offsets = detail.kind == PlaneKind::kTerrain ? (1 << side * side) - 1 : side * side;
    const int places = player ? kPlaces + 2 * kMaxSide : detail.places * kPlaces;
    for (int channel = 0; channel < game.gauge_channel(); ++channel) {
      if (game.channels[channel].kind != detail.kind) continue;
      planes_.push_back(
          {channel, detail, take(offsets), take(detail.bins * kBins * kBins), take(places)});
      num_players_ += player;
    }
  }
}

void SparseWriter::Write(const BitPlanes& planes, Feature* out) const {
  use_avx2_ ? WriteWithAvx2(planes, out) : WritePortably(planes, out);
}

GRIDCADE_AVX2 void SparseWriter::WriteWithAvx2(const BitPlanes& planes, Feature* out) const {
  WritePortably(planes, out);
}

void SparseWriter::WritePortably(const BitPlanes& planes, Feature* out) const {
  List list;
  for (int gauge = 0; gauge < num_gauges_; ++gauge) {
    const int cells = planes.GaugeLength(gauge);
    list.Add(gauge * kGaugeFeatures + cells, cells > 0);
    list.Add(gauge * kGaugeFeatures + kMaxSide + cells / kGaugeStep, cells >= kGaugeStep);
  }

  const FieldShape& field = planes.field();
  const auto players = std::span(planes_).first(num_players_);
  std::array<BitRow, kMaxSide> player{};
  for (const Plane& plane : players) {
    for (int y = 0; y < kMaxSide; ++y) player[y] |= planes.padded_plane(plane.channel)[y];
  }
  std::array<uint16_t, kPlaces> cells;
  int count = 0;
  for (BitRow used = RowsInUse(player); used != 0; used &= used - 1) {
    const int y = std::countr_zero(used);
    for (BitRow row = player[y]; row != 0; row &= row - 1) {
      cells[count++] = y * kMaxSide + std::countr_zero(row);
    }
  }
  const int centre = count > 0 ? cells[count / 2] : field.height / 2 * kMaxSide + field.width / 2;
  const Axis across(centre % kMaxSide, field.width, field.wraps_x);
  const Axis down(centre / kMaxSide, field.height, field.wraps_y);
  for (const Plane& plane : players) {
    if (!planes.At(plane.channel, across.centre, down.centre)) continue;
    list.Add(plane.places + centre);
    list.Add(plane.places + kPlaces + across.centre);
    list.Add(plane.places + kPlaces + kMaxSide + down.centre);
  }

  const auto first = std::span(list.data(), list.size());
  const auto described = std::span(planes_).subspan(num_players_);
  for (const Plane& plane : described) {
    const Rows rows = planes.padded_plane(plane.channel);
    if (plane.detail.reach <= kMaxWindowReach && !plane.detail.places) {
      list.AddRowByRow(plane, rows, across, down);
    } else if (plane.detail.bins || plane.detail.places) {
      list.AddCellByCell<true>(plane, rows, across, down);
    } else {
      list.AddCellByCell<false>(plane, rows, across, down);
    }
    if (list.size() > kSparseLength) [[unlikely]] {
      const BitPlanes::Place middle = {across.centre, down.centre};
      const FullList full = {planes, described, across, down, count > 0 ? middle : planes.focus()};
      return full.Write(first, out);
    }
  }
  std::fill(std::copy_n(list.data(), list.size(), out), out + kSparseLength, 0);
}

}  // namespace gridcade
