#include "agents/network/obs_reader.h"

#include <algorithm>
#include <stdexcept>

#include "agents/network/arrays.h"
#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

// Copies the features but for the padding, and returns how many there are.
GRIDCADE_INLINE int CopyFeatures(const int32_t* from, int length, int32_t* to) {
  int count = 0;
  for (int at = 0; at < length; ++at) count += from[at] != 0;
  std::copy_n(from, count, to);
  int zeros = 0;
  for (int at = 0; at < count; ++at) zeros += to[at] == 0;
  // An environment puts all the padding at the end, but a caller may not.
  if (zeros > 0) count = static_cast<int>(std::remove_copy(from, from + length, to, 0) - to);
  return count;
}

}  // namespace

ObsReader::ObsReader(const NetworkShape& shape, PlanesLayout layout)
    : num_features_(shape.num_features) {
  if (shape.convolution) cell_bits_.emplace(shape.convolution->planes, layout);
}

void ObsReader::Read(const ObsBatch& obs, int64_t first, int count, Samples& samples) const {
  const auto* const features = std::get_if<const int32_t*>(&obs.values);
  if (cell_bits_ ? features || obs.length != cell_bits_->length() : !features) {
    throw std::invalid_argument("the observations are not of the kind that the network reads");
  }
  const int room = cell_bits_ ? cell_bits_->words() : obs.length;
  samples.lists.resize(count);
  Grow(samples.words, size_t{1} * count * room);
  int32_t* to = samples.words.data();
  if (cell_bits_) {
    const auto* const bytes = std::get_if<const uint8_t*>(&obs.values);
    bytes ? cell_bits_->Read(*bytes + first * obs.length, count, to)
          : cell_bits_->Read(std::get<const float*>(obs.values) + first * obs.length, count, to);
    for (int i = 0; i < count; ++i) samples.lists[i] = {to + i * room, room};
    return;
  }
  static const auto copy_features = BuildsOf<CopyFeatures>().Fastest();
  for (int i = 0; i < count; to += samples.lists[i++].size) {
    samples.lists[i] = {to, copy_features(*features + (first + i) * obs.length, obs.length, to)};
  }
  uint32_t largest = 0;
  for (const uint32_t feature : std::span(samples.words.data(), to)) {
    largest = std::max(largest, feature);
  }
  if (largest < static_cast<uint32_t>(num_features_)) return;
  throw std::invalid_argument(Concat("an observation has feature ", static_cast<int32_t>(largest),
                                     "; this network has features 0-", num_features_ - 1));
}

}  // namespace gridcade::learn
