// The spaces that every game shares with common=true.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "envs/spaces/description.h"

namespace gridcade {

inline constexpr std::array<Named, 19> kCommonActions = {{
    {"noop"},           {"up"},
    {"down"},           {"left"},
    {"right"},          {"up_left"},
    {"up_right"},       {"down_left"},
    {"down_right"},     {"fire"},
    {"up_fire"},        {"down_fire"},
    {"left_fire"},      {"right_fire"},
    {"up_left_fire"},   {"up_right_fire"},
    {"down_left_fire"}, {"down_right_fire"},
    {"bomb"},
}};

// The channels have the order of the roles' bits.
inline constexpr std::array<Named, 10> kCommonChannels = {{
    {"exit_up", "cells from which the player can go up", PlaneKind::kTerrain},
    {"exit_left", "cells from which it can go left", PlaneKind::kTerrain},
    {"exit_down", "cells from which it can go down", PlaneKind::kTerrain},
    {"exit_right", "cells from which it can go right", PlaneKind::kTerrain},
    {"player", "the player's cells", PlaneKind::kPlayer},
    {"threats", "what can cost a life", PlaneKind::kFew},
    {"threats_next", "where threats are going", PlaneKind::kFew},
    {"targets", "what is to be hit or caught", PlaneKind::kFew},
    {"pick_ups", "what is to be collected", PlaneKind::kMany},
    {"shots", "what the player hits things with", PlaneKind::kSwarm},
}};

// Each game fills them with its own.
inline constexpr std::array<Named, kMaxGauges> kCommonGauges = {{
    {"gauge_0"},
    {"gauge_1"},
    {"gauge_2"},
    {"gauge_3"},
    {"gauge_4"},
    {"gauge_5"},
    {"gauge_6"},
    {"gauge_7"},
    {"gauge_8"},
}};

inline constexpr Description kCommonSpaces = {
    .name = "the common set",
    .actions = kCommonActions,
    .channels = kCommonChannels,
    .gauges = kCommonGauges,
};

// The keys that actions are named by. The first four are in the order of the exits' roles.
inline constexpr std::array<std::string_view, 6> kKeys = {"up",    "left", "down",
                                                          "right", "fire", "bomb"};

// A bit for each of kKeys in an action's name.
constexpr unsigned KeysOf(const Named& action) {
  unsigned keys = 0;
  for (size_t key = 0; key < kKeys.size(); ++key) {
    if (action.name.find(kKeys[key]) != std::string_view::npos) keys |= 1U << key;
  }
  return keys;
}

// Maps a game's own actions to and from those that an agent is offered: common or minimal ones.
struct ActionMap {
  // Throws std::invalid_argument if the game does not fit the spaces.
  explicit ActionMap(const Description& game, const Description& spaces = kCommonSpaces);

  // Indexed by offered action. Keys that do nothing in the game are dropped. Where it has no
  // diagonals, up or down counts.
  std::vector<Action> own;
  // Indexed by the game's action. One that does nothing has 0.
  std::vector<Action> offered;
};

}  // namespace gridcade
