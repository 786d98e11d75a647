#pragma once

#include <array>

#include "envs/spaces/description.h"

namespace gridcade::crush_roller {

inline constexpr std::array<Named, 4> kLegend = {{
    {"┌─┐", "roads, with no dead end"},
    {"player 6,5", "the start, as column,row from 0"},
    {"fish 0,0 12,0", "where the fish start"},
    {"bridge …", "the ends of two bridges, one across and one down, each over a ┼"},
}};

inline constexpr LevelGuide kLevelGuide = {
    .legend = kLegend,
    .pieces = "─│┌┐└┘├┤┬┴┼",
    .example = R"(
┌──┬──┬──┬──┐
│  │  │  │  │
├──┼──┤  │  │
│  │  ├──┼──┤
│  │  │  │  │
└──┴──┴──┴──┘

player 6,5
fish 0,0 12,0
bridge 0,2 6,2 9,0 9,5
)",
};

}  // namespace gridcade::crush_roller
