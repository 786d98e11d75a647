#include "envs/core/memory.h"

#include <sys/mman.h>

#include <new>

#include "envs/core/cpu.h"

namespace gridcade {

Block AllocateBlock(size_t bytes) {
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  const size_t alignment = bytes >= kHugePageBytes / 2 ? kHugePageBytes : kCacheLineBytes;
  const size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  Block block(std::aligned_alloc(alignment, rounded));
  if (!block) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePageBytes) madvise(block.get(), rounded, MADV_HUGEPAGE);
#endif
  return block;
}

}  // namespace gridcade
