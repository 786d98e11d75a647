// The portable encoding of one environment. docs/formats.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "envs/core/members.h"
#include "envs/core/slot.h"

namespace gridcade {

inline constexpr int kSnapshotFormatVersion = 2;
inline constexpr size_t kMaxSnapshotBytes = 64 * 1024;

// A snapshot ends in a checksum of what comes before.
std::string WithChecksum(std::string body);

class SnapshotWriter {
 public:
  explicit SnapshotWriter(const Description& game);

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

// `rows` are stored only if obs=objects has given out any.
template <AnyGame G>
std::string SaveSlot(Slot<G> slot, RowKeys rows = {}) {
  SnapshotWriter writer(G::kDescription);
  const auto put = [&](const Member& member) {
    writer.Put(member);
    return member.number;
  };
  WalkMembers(slot, put);
  if (rows != RowKeys()) WalkMembers(rows, put);
  return std::move(writer).Finish();
}

// Throws std::invalid_argument unless the slot is safe to step and draw.
template <AnyGame G>
Slot<G> LoadSlot(std::string_view snapshot, RowKeys& rows) {
  SnapshotReader reader(G::kDescription, snapshot);
  const auto take = [&](const Member& member) { return member.Checked(reader.Take(member)); };
  Slot<G> slot{};
  WalkMembers(slot, take);
  if (reader.Has(RowKeys::kName)) WalkMembers(rows, take);
  reader.Finish();
  G::Check(slot.state);
  return slot;
}

template <AnyGame G>
Slot<G> LoadSlot(std::string_view snapshot) {
  RowKeys unused;
  return LoadSlot<G>(snapshot, unused);
}

}  // namespace gridcade
