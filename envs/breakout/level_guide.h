#pragma once

#include <array>

#include "envs/spaces/description.h"

namespace gridcade::breakout {

inline constexpr std::array<Named, 2> kLegend = {{
    {"#", "a brick, in up to 14 columns and 7 rows"},
    {".", "a gap"},
}};

inline constexpr LevelGuide kLevelGuide = {
    .legend = kLegend,
    .example = R"(
..###....###..
.#####..#####.
.############.
..##########..
...########...
.....####.....
......##......
)",
};

}  // namespace gridcade::breakout
