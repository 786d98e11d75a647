// The portable encoding of one environment. docs/formats.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "envs/core/game_table.h"
#include "envs/core/members.h"

namespace gridcade {

inline constexpr int kSnapshotFormatVersion = 2;
inline constexpr size_t kMaxSnapshotBytes = 64 * 1024;

// A snapshot ends in a checksum of what comes before.
std::string WithChecksum(std::string body);

class SnapshotWriter {
 public:
  explicit SnapshotWriter(const Description& game) : game_(game) {}

  void Put(const Member& member);
  std::string Finish() &&;

 private:
  std::string members_;
  std::map<std::string_view, std::string> added_;
  const Description& game_;
};

// Throws std::invalid_argument for a snapshot that is damaged, newer, or of other rules.
class SnapshotReader {
 public:
  SnapshotReader(const Description& game, std::string_view bytes);

  bool Has(std::string_view added) const { return added_.contains(added); }
  // An added member that the snapshot lacks keeps the number that it has.
  int64_t Take(const Member& member);
  void Finish() const;

 private:
  struct Added {
    std::string_view rest;
    bool known = false;
  };

  std::string_view rest_;
  std::map<std::string_view, Added> added_;
};

// Walks the members of a slot, and then those of its state.
void WalkSlot(const GameTable& game, void* slot, MemberVisitor visit);

// Throws std::invalid_argument if a member is out of its range or an invariant is broken.
void CheckState(const GameTable& game, const void* state);

// `rows` are stored only if obs=objects has given out any.
std::string SaveSlot(const GameTable& game, const void* slot, RowKeys rows = {});

// Writes a slot, and returns its rows. Throws std::invalid_argument unless it is safe to step and
// draw.
RowKeys LoadSlot(const GameTable& game, std::string_view snapshot, void* slot);

}  // namespace gridcade
