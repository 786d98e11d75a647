#include "envs/obs/expand.h"

#include <gtest/gtest.h>

#include <cstring>

#include "envs/base/rng.h"

namespace gridcade {
namespace {

constexpr int kCount = 3;
constexpr int kGuardBytes = 320;
constexpr uint8_t kUntouched = 7;

// Plain code, and then each instruction set that this CPU has.
std::vector<std::vector<const ExpandKernels*>> EveryPath() {
  std::vector<std::vector<const ExpandKernels*>> paths(1);
  for (const ExpandKernels* kernels : UsableExpandKernels()) paths.push_back({kernels});
  return paths;
}

template <class T>
void ExpectEveryPathExpands(const PlanesShape& shape, bool channels_last, Rng& rng) {
  const auto [channels, height, width] = shape;
  std::vector<uint8_t> packed(kCount * shape.packed_bytes());
  std::vector<T> cells(kCount * shape.cells());
  for (int at = 0; at < kCount * shape.cells(); ++at) {
    const int obs = at / shape.cells();
    const int cell = at % shape.cells();
    const int channel = channels_last ? cell % channels : cell / (height * width);
    const int place = channels_last ? cell / channels : cell % (height * width);
    const int bit = shape.BitOf(channel, place % width, place / width);
    const int set = rng.Below(2);
    cells[at] = static_cast<T>(set);
    packed[obs * shape.packed_bytes() + bit / 8] |= set << bit % 8;
  }
  packed.resize(packed.size() + Expander::kSlackBytes, 0xff);
  std::vector<uint8_t> expected(cells.size() * sizeof(T) + kGuardBytes, kUntouched);
  std::memcpy(expected.data(), cells.data(), cells.size() * sizeof(T));

  for (const auto& path : EveryPath()) {
    std::vector<uint8_t> out(expected.size(), kUntouched);
    Expander(shape, channels_last, sizeof(T) > 1, path).Expand(packed.data(), kCount, out.data());
    ASSERT_TRUE(out == expected) << (path.empty() ? "plain" : path[0]->name) << ": " << channels
                                 << " x " << height << " x " << width << ", channels "
                                 << (channels_last ? "last" : "first");
  }
}

TEST(Expand, EveryPathGivesEveryCellAndWritesNothingMore) {
  Rng rng(0);
  for (int channels = 1; channels <= kMaxChannels; ++channels) {
    for (int width = 1; width <= kMaxSide; ++width) {
      const PlanesShape shape = {channels, rng.Between(1, 9), width};
      ExpectEveryPathExpands<uint8_t>(shape, false, rng);
      ExpectEveryPathExpands<uint8_t>(shape, true, rng);
    }
  }
}

#if defined(__aarch64__)
TEST(Expand, HasAPathForNeon) { EXPECT_EQ(EveryPath().size(), 2); }
#endif

TEST(Expand, EveryPathIsAsRightForTheLargestFieldsAndForFloats) {
  Rng rng(0);
  for (const PlanesShape shape : {PlanesShape{kMaxChannels, kMaxSide, kMaxSide},
                                  {14, 24, 21},
                                  {5, 16, 16},
                                  {8, kMaxSide, 17},
                                  {2, 3, 3}}) {
    for (const bool channels_last : {false, true}) {
      ExpectEveryPathExpands<uint8_t>(shape, channels_last, rng);
      ExpectEveryPathExpands<float>(shape, channels_last, rng);
    }
  }
}

}  // namespace
}  // namespace gridcade
