#include "envs/buffers.h"

#include <cstring>

#include "envs/base/memory.h"

namespace gridcade {

template <class T>
T* Buffers::Allocate(size_t count) {
  blocks_.emplace_back(AllocateBlock(count * sizeof(T)));
  return static_cast<T*>(std::memset(blocks_.back().get(), 0, count * sizeof(T)));
}

InfoOutputs Buffers::AllocateInfo(size_t count) {
  return {Allocate<int64_t>(count), Allocate<int64_t>(count), Allocate<int64_t>(count),
          Allocate<int64_t>(count)};
}

Buffers::Buffers(const Engine& engine, Obs obs) {
  const size_t count = engine.num_envs();
  outputs_.reward = Allocate<float>(count);
  outputs_.terminated = Allocate<bool>(count);
  outputs_.truncated = Allocate<bool>(count);
  outputs_.info = AllocateInfo(count);
  if (engine.settings().events) outputs_.events = Allocate<EventCounts>(count);
  if (obs == Obs::kWritten) outputs_.obs = Allocate<uint8_t>(count * engine.obs_bytes());
  if (engine.settings().autoreset == Autoreset::kSameStep) {
    outputs_.final_info = AllocateInfo(count);
    if (obs == Obs::kWritten) outputs_.final_obs = Allocate<uint8_t>(count * engine.obs_bytes());
  }
}

}  // namespace gridcade
