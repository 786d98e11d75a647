#include "envs/obs/objects.h"

#include <algorithm>
#include <span>

namespace gridcade {

void ObjectWriter::Follow(SharedRows rows, uint32_t key, const Object& object) {
  key = key << 1 | 1;  // Never 0.
  for (int row = rows.first; row < rows.end(); ++row) {
    if (rows_.keys[row] != key || kept_.keys[row] != 0) continue;
    kept_.keys[row] = key;
    return Put(row, object);
  }
  if (num_newcomers_ == kMaxSharedRows) return;
  newcomers_[num_newcomers_++] = {static_cast<int16_t>(rows.first),
                                  static_cast<int16_t>(rows.end()), key};
}

RowKeys ObjectWriter::NextKeys() const {
  RowKeys next = kept_;
  for (const Newcomer& newcomer : std::span(newcomers_).first(num_newcomers_)) {
    uint32_t* end = next.keys.data() + newcomer.end_row;
    uint32_t* free = std::find(next.keys.data() + newcomer.first_row, end, 0U);
    if (free != end) *free = newcomer.key;
  }
  return next;
}

}  // namespace gridcade
