// A slow and plain account of obs=sparse, which the real one is held to.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "envs/obs/sparse.h"

namespace gridcade::testing {

using Features = std::vector<Feature>;

// One byte a cell, as obs=planes gives.
struct Planes {
  const Description& game;
  FieldShape field;
  std::string cells;
  BitPlanes::Place focus;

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

inline int Offset(int cell, int centre, int size, bool wraps) {
  int offset = cell - centre;
  while (wraps && offset < -(size / 2)) offset += size;
  while (wraps && offset > (size - 1) / 2) offset -= size;
  return offset;
}

inline int Bin(int offset) {
  const int away = std::abs(offset);
  const int ring = away == 0 ? 0 : away <= 2 ? 1 : away <= 5 ? 2 : away <= 10 ? 3 : 4;
  return 4 + (offset < 0 ? -ring : ring);
}

inline int Distance(const FieldShape& field, int x, int y, BitPlanes::Place from) {
  return std::max(std::abs(Offset(x, from.x, field.width, field.wraps_x)),
                  std::abs(Offset(y, from.y, field.height, field.wraps_y)));
}

// Clears the cells that are not in the square around the focus.
inline Planes InView(Planes planes, int view) {
  const FieldShape& field = planes.field;
  for (int at = 0; at < planes.game.num_own_channels() * field.height * field.width; ++at) {
    const int distance =
        Distance(field, at % field.width, at / field.width % field.height, planes.focus);
    if (distance > view / 2) planes.cells[at] = 0;
  }
  return planes;
}

// Features, each with its distance from the player. That is -1 for those that always stay.
using Distances = std::map<Feature, int>;

// What sparse.h says, cell by cell, with no limit on the length.
inline Distances Reference(const Planes& planes) {
  const Description& game = planes.game;
  const FieldShape& field = planes.field;
  Distances features;
  const auto add = [&](Feature feature, int distance = -1) {
    int& nearest = features.emplace(feature, distance).first->second;
    nearest = std::min(nearest, distance);
  };
  Feature next = 1;

  const int gauges = static_cast<int>(game.gauges.size());
  for (int gauge = 0; gauge < gauges; ++gauge, next += 32 + 10) {
    const int room = std::min(field.width, field.width * field.height / gauges);
    int length = 0;
    for (int at = gauge * room; at < (gauge + 1) * room; ++at) {
      length += planes.At(game.num_own_channels(), at % field.width, at / field.width);
    }
    if (length >= 1) add(next + length - 1);
    if (length >= 3) add(next + 32 + length / 3 - 1);
  }

  const auto player = planes.CellsOf([&](int x, int y) {
    for (int channel = 0; channel < game.num_own_channels(); ++channel) {
      if (game.channels[channel].kind == PlaneKind::kPlayer && planes.At(channel, x, y))
        return true;
    }
    return false;
  });
  const auto [centre_x, centre_y] =
      player.empty() ? std::pair(field.width / 2, field.height / 2) : player[player.size() / 2];
  const auto from = player.empty() ? planes.focus : BitPlanes::Place{centre_x, centre_y};

  const int most = game.max_side;
  for (SparseDetail detail : kSparseDetails) {
    detail.reach = std::min(detail.reach, most - 1);
    for (int channel = 0; channel < game.num_own_channels(); ++channel) {
      if (game.channels[channel].kind != detail.kind) continue;
      if (detail.kind == PlaneKind::kPlayer) {
        if (planes.At(channel, centre_x, centre_y)) {
          add(next + centre_y * most + centre_x);
          add(next + most * most + centre_x);
          add(next + most * most + most + centre_y);
        }
        next += most * most + 2 * most;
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
        const int distance = Distance(field, x, y, from);
        if (side > 0 && std::max(std::abs(dx), std::abs(dy)) <= detail.reach) {
          const int offset = (dy + detail.reach) * side + dx + detail.reach;
          if (terrain) {
            pattern += 1 << offset;
          } else {
            add(next + offset, distance);
          }
        }
        if (detail.bins) add(bins + Bin(dy) * 9 + Bin(dx), distance);
        if (detail.places) add(places + y * most + x, distance);
      }
      if (pattern != 0) add(next + pattern - 1);
      next = places + (detail.places ? most * most : 0);
    }
  }
  EXPECT_EQ(next, SparseWriter(game).num_features());
  return features;
}

// Also checks that there are only zeros after the first.
inline Features Listed(Features obs) {
  const auto padding = std::ranges::find(obs, 0);
  EXPECT_EQ(std::count(padding, obs.end(), 0), obs.end() - padding);
  EXPECT_EQ(std::ssize(WithoutPadding(obs.data())), padding - obs.begin());
  obs.erase(padding, obs.end());
  return obs;
}

// Whether an observation has all the features that it has room for, each once, and the nearest.
inline ::testing::AssertionResult ListsTheNearest(const Features& obs, Distances expected) {
  const Features listed = Listed(obs);
  if (listed.size() != std::min(expected.size(), obs.size())) {
    return ::testing::AssertionFailure() << listed.size() << " of " << expected.size() << " listed";
  }
  int farthest = -1;
  for (const Feature feature : listed) {
    const auto found = expected.extract(feature);
    if (!found) return ::testing::AssertionFailure() << feature << " is wrong, or is there twice";
    farthest = std::max(farthest, found.mapped());
  }
  for (const auto& [feature, distance] : expected) {
    if (distance >= farthest && distance >= 0) continue;
    return ::testing::AssertionFailure() << feature << " is left out at distance " << distance
                                         << ", and another is listed at " << farthest;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace gridcade::testing
