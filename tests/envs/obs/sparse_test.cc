#include "tests/support/sparse.h"

#include <gmock/gmock.h>

#include "envs/base/rng.h"
#include "envs/obs/view.h"
#include "tests/support/states.h"

namespace gridcade::testing {
namespace {

constexpr std::array<Named, 8> kEveryKind = {{
    {"unstated", ""},
    {"many", "", PlaneKind::kMany},
    {"terrain", "", PlaneKind::kTerrain},
    {"swarm", "", PlaneKind::kSwarm},
    {"few", "", PlaneKind::kFew},
    {"tracked", "", PlaneKind::kTracked},
    {"player", "", PlaneKind::kPlayer},
    {"player_under", "", PlaneKind::kPlayer},
}};
constexpr std::array<Named, 5> kGauges = {{{"a", ""}, {"b", ""}, {"c", ""}, {"d", ""}, {"e", ""}}};
constexpr Description kGame = {.channels = kEveryKind, .gauges = kGauges};

Features Write(const BitPlanes& bits) {
  const SparseWriter writer(kGame);
  Features obs(kSparseLength, -1);
  writer.Write(bits, obs.data());
  return obs;
}

Planes PlanesOf(BitPlanes bits) {
  DrawGauges(bits);
  Planes planes = {kGame, bits.field(), "", bits.focus()};
  for (int channel = 0; channel < bits.num_channels(); ++channel) {
    for (const BitRow row : bits.plane(channel)) {
      for (int x = 0; x < bits.field().width; ++x) planes.cells += static_cast<char>(row >> x & 1);
    }
  }
  return planes;
}

// Some cells are given twice, some lie outside the field, and sometimes there is no player.
BitPlanes RandomPlanes(int width, int height, int most_cells, Rng& rng) {
  BitPlanes bits(kGame, {width, height, rng.Chance(1, 2), rng.Chance(1, 2)});
  for (int channel = 0; channel < kGame.num_own_channels(); ++channel) {
    const bool player = kEveryKind[channel].kind == PlaneKind::kPlayer;
    for (int cells = rng.Below(player ? 3 : most_cells); cells > 0; --cells) {
      bits.Cell(channel, rng.Below(width + 1), rng.Below(height + 1));
    }
  }
  for (int gauge = 0; gauge < 5; ++gauge) bits.Gauge(gauge, rng.Below(41), 10 * gauge);
  bits.Focus(rng.Below(width), rng.Below(height));
  return bits;
}

TEST(Sparse, IsRightOnFieldsOfEverySizeThatWrapOrNotAndInAnyView) {
  Rng rng(3);
  for (int trial = 0; trial < kMaxSide * kMaxSide; ++trial) {
    BitPlanes bits = RandomPlanes(trial % kMaxSide + 1, trial / kMaxSide + 1, 12, rng);
    const Planes whole = PlanesOf(bits);
    ASSERT_TRUE(ListsTheNearest(Write(bits), Reference(whole))) << trial;
    const int view = 2 * rng.Between(1, 15) + 1;
    HideBeyondView(bits, view);
    ASSERT_TRUE(ListsTheNearest(Write(bits), Reference(InView(whole, view)))) << trial;
  }
}

TEST(Sparse, AFullListLeavesOutTheFarthest) {
  Rng rng(4);
  int full = 0;
  for (int trial = 0; trial < kMaxSide * kMaxSide; ++trial) {
    const BitPlanes bits = RandomPlanes(trial % kMaxSide + 1, trial / kMaxSide + 1, 100, rng);
    const Distances expected = Reference(PlanesOf(bits));
    full += expected.size() > kSparseLength;
    ASSERT_TRUE(ListsTheNearest(Write(bits), expected)) << trial;
  }
  EXPECT_GT(full, 500);
}

TEST(Sparse, WithNoKindsStatedWhatIsAtTheFocusStaysAtAnyLength) {
  BitPlanes bits(kGame, {kMaxSide, kMaxSide});
  bits.Focus(30, 31);
  bits.Cell(0, 30, 31);
  const Feature player = Write(bits).front();
  for (int at = 0; at < 2 * kSparseLength; ++at) {
    bits.Cell(0, at % kMaxSide, at / kMaxSide);
    ASSERT_THAT(Write(bits), ::testing::Contains(player));
    ASSERT_TRUE(ListsTheNearest(Write(bits), Reference(PlanesOf(bits)))) << at;
  }
}

TEST(Sparse, EveryPlaneMayBeFull) {
  BitPlanes bits(kGame, {kMaxSide, kMaxSide, true, true});
  for (int channel = 0; channel < kGame.num_own_channels(); ++channel) {
    for (int at = 0; at < kMaxSide * kMaxSide; ++at)
      bits.Cell(channel, at % kMaxSide, at / kMaxSide);
  }
  EXPECT_TRUE(ListsTheNearest(Write(bits), Reference(PlanesOf(bits))));
}

}  // namespace
}  // namespace gridcade::testing
