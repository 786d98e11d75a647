#include "envs/obs/objects.h"

#include <algorithm>
#include <utility>

namespace gridcade {

void ObjectWriter::Follow(SharedRows rows, uint32_t key, const Object& object) {
  key = key << 1 | 1;  // Never 0.
  for (int row = rows.first; row < rows.end(); ++row) {
    if (rows_.keys[row] != key || kept_.keys[row] != 0) continue;
    kept_.keys[row] = key;
    if (out_) return Put(row, object);
    cells_[row] = {object.x, object.y};
    return;
  }
  if (out_) return;
  AddNewcomer({static_cast<int16_t>(rows.first),
               static_cast<int16_t>(rows.end()),
               key,
               {object.x, object.y}});
}

// It keeps no more of a sort than the sort has rows, so the list has room for every sort.
GRIDCADE_NOINLINE void ObjectWriter::AddNewcomer(const Newcomer& newcomer) {
  const auto others = std::span(newcomers_).first(num_newcomers_);
  const int num_rows = newcomer.end_row - newcomer.first_row;
  if (num_newcomers_ < num_rows ||
      std::ranges::count(others, newcomer.first_row, &Newcomer::first_row) < num_rows) {
    if (num_newcomers_ < kMaxSharedRows) newcomers_[num_newcomers_++] = newcomer;
    return;
  }
  const auto distance = [&](const Newcomer& other) {
    return other.first_row == newcomer.first_row ? DistanceOf(other.cell) : -1;
  };
  const auto farthest = std::ranges::max_element(others, {}, distance);
  if (farthest != others.end() && distance(newcomer) < distance(*farthest)) *farthest = newcomer;
}

const RowKeys& ObjectWriter::NextKeys() {
  int num_waiting = 0;
  for (const Newcomer newcomer : std::span(newcomers_).first(num_newcomers_)) {
    uint32_t* keys = kept_.keys.data();
    const bool full =
        num_waiting > 0 && newcomers_[num_waiting - 1].first_row == newcomer.first_row;
    const auto free =
        full ? newcomer.end_row
             : std::find(keys + newcomer.first_row, keys + newcomer.end_row, 0U) - keys;
    if (free == newcomer.end_row) {
      newcomers_[num_waiting++] = newcomer;
    } else {
      keys[free] = newcomer.key;
      cells_[free] = newcomer.cell;
    }
  }
  if (num_waiting > 0) Displace(std::span(newcomers_).first(num_waiting));
  return kept_;
}

// Only a nearer thing takes a row, so the keys stay as they are if the state does.
void ObjectWriter::Displace(std::span<const Newcomer> waiting) {
  std::array<int, kMaxSharedRows> distances{};
  for (int row = 0; row < kMaxSharedRows; ++row) {
    if (kept_.keys[row] != 0) distances[row] = DistanceOf(cells_[row]);
  }
  int* farthest = nullptr;
  int sort = -1;  // The first row of those among which `farthest` is known.
  for (const Newcomer& newcomer : waiting) {
    if (std::exchange(sort, newcomer.first_row) != newcomer.first_row) {
      farthest = std::max_element(distances.data() + sort, distances.data() + newcomer.end_row);
    }
    const int distance = DistanceOf(newcomer.cell);
    if (distance >= *farthest) continue;
    *farthest = distance;
    kept_.keys[farthest - distances.data()] = newcomer.key;
    sort = -1;
  }
}

}  // namespace gridcade
