#pragma once

#include <array>

#include "envs/spaces/description.h"

namespace gridcade::pacman {

inline constexpr std::array<Named, 5> kLegend = {{
    {"#", "a wall"},
    {". o", "a dot, an energizer"},
    {"P G F", "the player, ghosts, fruit"},
    {"_", "an empty cell; two on opposite edges make a tunnel"},
    {"┌─┐", "or draw the corridors, in place of the walls"},
}};

inline constexpr LevelGuide kLevelGuide = {
    .legend = kLegend,
    .pieces = "─│┌┐└┘├┤┬┴┼",
    .example = R"(
###################
#o.......#.......o#
#.##.###.#.###.##.#
#........G........#
#.##.#.#####.#.##.#
_....#.#####.#...._
#.##.#.#####.#.##.#
#....#...F...#....#
#.##.###.#.###.##.#
#..#.....P.....#..#
##.#.#.#####.#.#.##
#o...#.......#...o#
###################
)",
};

}  // namespace gridcade::pacman
