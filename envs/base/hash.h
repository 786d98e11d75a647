#pragma once

#include <cstdint>
#include <string_view>

namespace gridcade {

inline constexpr uint64_t kEmptyHash = 0xcbf29ce484222325;

// 64-bit FNV-1a. Pass an earlier result to continue it.
constexpr uint64_t HashBytes(std::string_view bytes, uint64_t hash = kEmptyHash) {
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace gridcade
