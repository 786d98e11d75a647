#include "envs/base/memory.h"

#include <cstring>
#include <new>

#include "envs/base/platform.h"

namespace gridcade {

Block AllocateBlock(size_t bytes) {
  const size_t alignment = bytes >= kHugePageBytes / 2 ? kHugePageBytes : kCacheLineBytes;
  const size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  Block block(AllocateAligned(alignment, rounded));
  if (!block) throw std::bad_alloc();
  if (alignment == kHugePageBytes) AskForHugePages(block.get(), rounded);
  return block;
}

Block CopyOfBlock(const void* start, size_t bytes) {
  Block block = AllocateBlock(bytes);
  std::memcpy(block.get(), start, bytes);
  return block;
}

}  // namespace gridcade
