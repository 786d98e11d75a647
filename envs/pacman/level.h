// Works out the parts of a level that follow from its maze and its marks.
#pragma once

#include "envs/pacman/state.h"

namespace gridcade::pacman {

// Sets has_house, wraps_x, wraps_y, num_dots and homeward from the other members.
void Survey(Level& level);

}  // namespace gridcade::pacman
