#include "envs/obs/sparse.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <set>
#include <vector>

#include "tests/support/batches.h"

namespace gridcade {
namespace {

using ::testing::UnorderedElementsAreArray;
using Features = std::vector<Feature>;

// One byte a cell, as obs=planes gives.
struct Planes {
  const Description& game;
  FieldShape field;
  std::string cells;

  bool At(int channel, int x, int y) const {
    return cells[(channel * field.height + y) * field.width + x] != 0;
  }
  std::vector<std::pair<int, int>> CellsOf(const auto& wanted) const {
    std::vector<std::pair<int, int>> found;
    for (int at = 0; at < field.width * field.height; ++at) {
      if (wanted(at % field.width, at / field.width)) {
        found.emplace_back(at % field.width, at / field.width);
      }
    }
    return found;
  }
};

int Offset(int cell, int centre, int size, bool wraps) {
  int offset = cell - centre;
  while (wraps && offset < -(size / 2)) offset += size;
  while (wraps && offset > (size - 1) / 2) offset -= size;
  return offset;
}

int Bin(int offset) {
  const int away = std::abs(offset);
  const int ring = away == 0 ? 0 : away <= 2 ? 1 : away <= 5 ? 2 : away <= 10 ? 3 : 4;
  return 4 + (offset < 0 ? -ring : ring);
}

// What sparse.h says, cell by cell, with no limit on the length.
std::set<Feature> Reference(const Planes& planes) {
  const Description& game = planes.game;
  const FieldShape& field = planes.field;
  std::set<Feature> features;
  Feature next = 1;

  const int gauges = static_cast<int>(game.gauges.size());
  for (int gauge = 0; gauge < gauges; ++gauge, next += 32 + 10) {
    const int room = std::min(field.width, field.width * field.height / gauges);
    int length = 0;
    for (int at = gauge * room; at < (gauge + 1) * room; ++at) {
      length += planes.At(game.gauge_channel(), at % field.width, at / field.width);
    }
    if (length >= 1) features.insert(next + length - 1);
    if (length >= 3) features.insert(next + 32 + length / 3 - 1);
  }

  const auto player = planes.CellsOf([&](int x, int y) {
    for (int channel = 0; channel < game.gauge_channel(); ++channel) {
      if (game.channels[channel].kind == PlaneKind::kPlayer && planes.At(channel, x, y))
        return true;
    }
    return false;
  });
  const auto [centre_x, centre_y] =
      player.empty() ? std::pair(field.width / 2, field.height / 2) : player[player.size() / 2];

  for (const SparseDetail& detail : kSparseDetails) {
    for (int channel = 0; channel < game.gauge_channel(); ++channel) {
      if (game.channels[channel].kind != detail.kind) continue;
      if (detail.kind == PlaneKind::kPlayer) {
        if (planes.At(channel, centre_x, centre_y)) {
          features.insert(
              {next + centre_y * 32 + centre_x, next + 1024 + centre_x, next + 1056 + centre_y});
        }
        next += 1024 + 32 + 32;
        continue;
      }
      const int side = detail.reach == 0 ? 0 : 2 * detail.reach + 1;
      const bool terrain = detail.kind == PlaneKind::kTerrain;
      int pattern = 0;
      const Feature bins = next + (terrain ? 511 : side * side);
      const Feature places = bins + (detail.bins ? 81 : 0);
      for (const auto& [x, y] :
           planes.CellsOf([&](int i, int j) { return planes.At(channel, i, j); })) {
        const int dx = Offset(x, centre_x, field.width, field.wraps_x);
        const int dy = Offset(y, centre_y, field.height, field.wraps_y);
        if (side > 0 && std::max(std::abs(dx), std::abs(dy)) <= detail.reach) {
          const int offset = (dy + detail.reach) * side + dx + detail.reach;
          if (terrain) {
            pattern += 1 << offset;
          } else {
            features.insert(next + offset);
          }
        }
        if (detail.bins) features.insert(bins + Bin(dy) * 9 + Bin(dx));
        if (detail.places) features.insert(places + y * 32 + x);
      }
      if (pattern != 0) features.insert(next + pattern - 1);
      next = places + (detail.places ? 1024 : 0);
    }
  }
  EXPECT_EQ(next, SparseWriter(game).num_features());
  return features;
}

// Also checks that there are only zeros after the first.
Features Listed(Features obs) {
  const auto padding = std::ranges::find(obs, 0);
  EXPECT_EQ(std::count(padding, obs.end(), 0), obs.end() - padding);
  EXPECT_EQ(std::ssize(WithoutPadding(obs.data())), padding - obs.begin());
  obs.erase(padding, obs.end());
  return obs;
}

Features Sorted(Features features) {
  std::ranges::sort(features);
  return features;
}

class SparseOfGame : public testing::EveryGame {
 protected:
  static void ExpectTheReference(Options options) {
    constexpr int kEnvs = 4;
    testing::Rig planes(name(), kEnvs, options);
    options["obs"] = "sparse";
    testing::Rig sparse(name(), kEnvs, options);
    planes.Reset(1);
    sparse.Reset(1);
    Rng rng(2);
    for (int step = 0; step < 300; ++step) {
      const int slot = step / 5 % kEnvs;
      if (step % 5 == 0) {
        Features obs(kSparseLength);
        ASSERT_EQ(sparse.engine.obs_bytes(), obs.size() * sizeof(Feature));
        std::memcpy(obs.data(), sparse.Obs(slot).data(), sparse.engine.obs_bytes());
        const std::set<Feature> expected =
            Reference({game(), planes.engine.field(), planes.Obs(slot)});
        ASSERT_EQ(Sorted(Listed(obs)), Features(expected.begin(), expected.end()))
            << "step " << step;
      }
      std::vector<Action> actions(kEnvs);
      for (Action& action : actions) action = rng.Below(game().num_actions());
      planes.Step(actions);
      sparse.Step(actions);
    }
  }
};
GRIDCADE_FOR_EVERY_GAME(SparseOfGame);

TEST_P(SparseOfGame, ListsWhatThePlanesShow) {
  ExpectTheReference({});
  ExpectTheReference({{"start_stage", "9"}});
  if (entry().has_levels()) ExpectTheReference({{"levels", "0:1000"}});
}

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

std::set<Feature> Reference(BitPlanes bits) {
  bits.DrawGauges();
  Planes planes = {kGame, bits.field(), ""};
  for (int channel = 0; channel < bits.num_channels(); ++channel) {
    for (const BitRow row : bits.plane(channel)) {
      for (int x = 0; x < bits.field().width; ++x) planes.cells += static_cast<char>(row >> x & 1);
    }
  }
  return Reference(planes);
}

TEST(Sparse, IsRightOnFieldsOfEverySizeThatWrapOrNot) {
  Rng rng(3);
  for (int trial = 0; trial < kMaxSide * kMaxSide; ++trial) {
    const FieldShape field = {trial % kMaxSide + 1, trial / kMaxSide + 1, rng.Chance(1, 2),
                              rng.Chance(1, 2)};
    BitPlanes bits(kGame, field);
    for (int channel = 0; channel < kGame.gauge_channel(); ++channel) {
      // Some cells are given twice, some lie outside the field, and some trials have no player.
      for (int cells = rng.Below(kEveryKind[channel].kind == PlaneKind::kPlayer ? 3 : 12);
           cells > 0; --cells) {
        bits.Cell(channel, rng.Below(field.width + 1), rng.Below(field.height + 1));
      }
    }
    for (int gauge = 0; gauge < 5; ++gauge) bits.Gauge(gauge, rng.Below(41), 10 * gauge);
    const std::set<Feature> expected = Reference(bits);
    ASSERT_EQ(Sorted(Listed(Write(bits))), Features(expected.begin(), expected.end()))
        << field.width << " x " << field.height;
  }
}

TEST(Sparse, AFullListLeavesOutTheLastKinds) {
  BitPlanes bits(kGame, {kMaxSide, kMaxSide});
  bits.Gauge(0, 5, 9);
  for (int channel = 1; channel < kGame.gauge_channel(); ++channel) bits.Cell(channel, 9, 9);
  const Features before = Listed(Write(bits));

  for (int at = 0; at < kMaxSide * kMaxSide; ++at) bits.Cell(0, at % kMaxSide, at / kMaxSide);
  const std::set<Feature> all = Reference(bits);
  const Features full = Listed(Write(bits));
  ASSERT_EQ(std::ssize(full), kSparseLength);
  ASSERT_GT(all.size(), full.size());
  EXPECT_THAT(full,
              UnorderedElementsAreArray(all.begin(), std::next(all.begin(), std::ssize(full))));
  EXPECT_TRUE(std::equal(before.begin(), before.end(), full.begin()));
}

TEST(Sparse, EveryPlaneMayBeFull) {
  BitPlanes bits(kGame, {kMaxSide, kMaxSide, true, true});
  for (int channel = 0; channel < kGame.gauge_channel(); ++channel) {
    for (int at = 0; at < kMaxSide * kMaxSide; ++at)
      bits.Cell(channel, at % kMaxSide, at / kMaxSide);
  }
  const Features full = Sorted(Write(bits));
  EXPECT_TRUE(std::ranges::includes(Reference(bits), full));
}

}  // namespace
}  // namespace gridcade
