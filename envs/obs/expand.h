// Turns bit rows into one byte a cell, with the widest vector code that this CPU runs.
#pragma once

#include <cstdint>
#include <span>

#include "envs/core/description.h"

namespace gridcade {

// Writes exactly rows.size() * width bytes, each 0 or 1.
using ExpandRows = void (*)(std::span<const BitRow> rows, int width, uint8_t* out);

void ExpandRowsPortable(std::span<const BitRow> rows, int width, uint8_t* out);

ExpandRows FastestExpandRows();

// Out of line, since compilers expand a memset of known size into slower code than the library's.
void Clear(uint8_t* out, int bytes);

}  // namespace gridcade
