// A batch's slots of several games.
#pragma once

#include <memory>
#include <vector>

#include "envs/core/slots.h"

namespace gridcade {

// The slots take the games in turn. The games' observations must have one size.
std::unique_ptr<Slots> MixSlots(std::vector<std::unique_ptr<Slots>> games);

}  // namespace gridcade
