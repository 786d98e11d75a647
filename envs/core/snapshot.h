// The portable encoding of one environment. docs/formats.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "envs/core/description.h"

namespace gridcade {

inline constexpr int kSnapshotFormatVersion = 1;
inline constexpr size_t kMaxSnapshotBytes = 64 * 1024;

// A snapshot ends in a checksum of what comes before.
std::string WithChecksum(std::string body);

class SnapshotWriter {
 public:
  explicit SnapshotWriter(const Description& game);

  void Put(int64_t number);
  std::string Finish() &&;

 private:
  std::string bytes_;
};

// Throws std::invalid_argument for a snapshot that is damaged, newer, or of other rules.
class SnapshotReader {
 public:
  SnapshotReader(const Description& game, std::string_view bytes);

  int64_t Take();
  void Finish() const;

 private:
  std::string_view rest_;
};

}  // namespace gridcade
