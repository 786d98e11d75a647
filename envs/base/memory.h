// Memory that has no type: large arrays that every step writes, and the states of any game.
#pragma once

#include <cstddef>
#include <memory>

#include "envs/base/platform_system.h"

namespace gridcade {

struct FreeBlock {
  void operator()(void* block) const { FreeAligned(block); }
};
using Block = std::unique_ptr<void, FreeBlock>;

// Uninitialised and aligned to a cache line. A large block asks for huge pages, which spares most
// of its page faults and address translations.
Block AllocateBlock(size_t bytes);
Block CopyOfBlock(const void* start, size_t bytes);

}  // namespace gridcade
