#include "agents/network/shape.h"

#include <algorithm>
#include <stdexcept>

#include "agents/network/kernels.h"
#include "envs/base/text.h"

namespace gridcade::learn {
namespace {

constexpr int kMaxOutputs = 1 << 16;
constexpr int kMaxPlanesSide = 64;
constexpr int kMaxPlanes = 256;
constexpr int64_t kMaxWeightsInLayer = 1 << 28;

void CheckRange(std::string_view name, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return;
  throw std::invalid_argument(
      Concat(name, " is ", value, "; it must be from ", least, " to ", most));
}

}  // namespace

void CheckShape(const NetworkShape& shape) {
  CheckRange("the number of layers", std::ssize(shape.widths), shape.num_outputs == 0, kMaxLayers);
  for (const int width : shape.widths) CheckRange("a width", width, 1, kMaxWidth);
  CheckRange("outputs", shape.num_outputs, 0, kMaxOutputs);
  int64_t inputs = shape.num_features;
  if (const auto& convolution = shape.convolution) {
    const auto [channels, height, width] = convolution->planes;
    CheckRange("the number of planes", channels, 1, kMaxPlanes);
    CheckRange("the planes' longer side", std::max(height, width), 1, kMaxPlanesSide);
    CheckRange("filters", convolution->filters, 1, kMaxFilters);
    CheckRange("kernel_size", convolution->kernel_size, 1, std::min(height, width));
    CheckRange("stride", convolution->stride, 1, kMaxPlanesSide);
    inputs = convolution->num_places() * convolution->filters;
  }
  const int first = shape.widths.empty() ? shape.num_outputs : shape.widths.front();
  CheckRange("the first layer's number of weights", inputs * first, 1, kMaxWeightsInLayer);
}

void CheckWidth(std::string_view name, int64_t width, int most) {
  if (width >= kWidthMultiple && width <= most && width % kWidthMultiple == 0) return;
  throw std::invalid_argument(
      Concat(name, " is ", width, "; it must be a multiple of ", kWidthMultiple, ", up to ", most));
}

}  // namespace gridcade::learn
