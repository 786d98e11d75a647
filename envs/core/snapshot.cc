#include "envs/core/snapshot.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "envs/base/hash.h"
#include "envs/base/memory.h"
#include "envs/base/text.h"

namespace gridcade {
namespace {

constexpr std::string_view kMagic = "GCSN";
constexpr size_t kChecksumBytes = 8;

std::string Checksum(std::string_view bytes) {
  std::string checksum;
  const uint64_t hash = HashBytes(bytes);
  for (size_t i = 0; i < kChecksumBytes; ++i) checksum += static_cast<char>(hash >> (8 * i));
  return checksum;
}

void Expect(bool intact) {
  if (!intact) throw std::invalid_argument("it is damaged or cut short");
}

// Zigzag, then seven bits a byte, lowest first.
void PutNumber(int64_t number, std::string& bytes) {
  uint64_t bits = static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63);
  for (; bits >= 0x80; bits >>= 7) bytes += static_cast<char>(bits | 0x80);
  bytes += static_cast<char>(bits);
}

int64_t TakeNumber(std::string_view& rest) {
  uint64_t bits = 0;
  for (int shift = 0;; shift += 7) {
    Expect(!rest.empty() && shift < 64);
    const auto byte = static_cast<uint8_t>(rest.front());
    rest.remove_prefix(1);
    bits |= uint64_t{byte & 0x7fu} << shift;
    if (byte < 0x80) return static_cast<int64_t>(bits >> 1 ^ (0 - (bits & 1)));
  }
}

void PutBytes(std::string_view part, std::string& bytes) {
  PutNumber(std::ssize(part), bytes);
  bytes += part;
}

std::string_view TakeBytes(std::string_view& rest) {
  const auto size = static_cast<uint64_t>(TakeNumber(rest));
  Expect(size <= rest.size());
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

// A name is shown in messages.
std::string_view TakeName(std::string_view& rest) {
  const std::string_view name = TakeBytes(rest);
  Expect(std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; }));
  return name;
}

}  // namespace

std::string WithChecksum(std::string body) {
  body += Checksum(body);
  return body;
}

void SnapshotWriter::Put(const Member& member) {
  PutNumber(member.number, member.added_as ? added_[member.added_as] : members_);
}

std::string SnapshotWriter::Finish() && {
  std::string bytes(kMagic);
  PutNumber(kSnapshotFormatVersion, bytes);
  PutBytes(game_.name, bytes);
  PutNumber(game_.rules_version, bytes);
  PutNumber(std::ssize(added_), bytes);
  for (const auto& [name, numbers] : added_) {
    PutBytes(name, bytes);
    PutBytes(numbers, bytes);
  }
  return WithChecksum(bytes + members_);
}

SnapshotReader::SnapshotReader(const Description& game, std::string_view bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() > kMaxSnapshotBytes) {
    throw std::invalid_argument("it is not a Gridcade snapshot");
  }
  Expect(bytes.size() > kMagic.size() + kChecksumBytes);
  const std::string_view body = bytes.substr(0, bytes.size() - kChecksumBytes);
  Expect(bytes.ends_with(Checksum(body)));
  rest_ = body.substr(kMagic.size());

  const int64_t format = TakeNumber(rest_);
  if (format > kSnapshotFormatVersion) {
    throw std::invalid_argument(Concat("it has format version ", format, ", newer than the ",
                                       kSnapshotFormatVersion, " read here; upgrade Gridcade"));
  }
  Expect(format >= 1);

  const std::string_view name = TakeName(rest_);
  const int64_t rules = TakeNumber(rest_);
  if (name != game.name || rules != game.rules_version) {
    throw std::invalid_argument(Concat("it is of ", name, " v", rules, ", and this is ", game.name,
                                       " v", game.rules_version));
  }
  // Format 1 has no added members.
  for (int64_t left = format > 1 ? TakeNumber(rest_) : 0; left > 0; --left) {
    const std::string_view member = TakeName(rest_);
    Expect(added_.emplace(member, Added{TakeBytes(rest_)}).second);
  }
}

int64_t SnapshotReader::Take(const Member& member) {
  if (!member.added_as) return TakeNumber(rest_);
  const auto found = added_.find(member.added_as);
  if (found == added_.end()) return member.number;
  found->second.known = true;
  return TakeNumber(found->second.rest);
}

void SnapshotReader::Finish() const {
  for (const auto& [name, added] : added_) {
    if (!added.known) {
      throw std::invalid_argument(
          Concat("it has a member '", name, "' that this state lacks; upgrade Gridcade"));
    }
    Expect(added.rest.empty());
  }
  Expect(rest_.empty());
}

void WalkSlot(const GameTable& game, void* slot, MemberVisitor visit) {
  MemberWalker field(std::move(visit));
  const SlotRef parts = game.layout.At(slot);
  field("stream", parts.header.stream);
  field("level_id", parts.header.level_id, kNoLevel, INT64_MAX);
  field("last_action", parts.header.last_action, 0, game.description.num_actions() - 1);
  field.Added("slot.lost_life", parts.header.lost_life);
  field.Added("slot.started_with", parts.started_with);
  game.walk(parts.state, field);
}

void CheckState(const GameTable& game, const void* state) {
  MemberWalker walker([](const Member& member) { return member.Checked(member.number); });
  game.walk(CopyOfBlock(state, game.layout.state_bytes).get(), walker);
  game.check(state);
}

std::string SaveSlot(const GameTable& game, const void* slot, RowKeys rows) {
  SnapshotWriter writer(game.description);
  const auto put = [&](const Member& member) {
    writer.Put(member);
    return member.number;
  };
  WalkSlot(game, CopyOfBlock(slot, game.layout.bytes).get(), put);
  if (rows != RowKeys()) WalkMembers(rows, put);
  return std::move(writer).Finish();
}

RowKeys LoadSlot(const GameTable& game, std::string_view snapshot, void* slot) {
  SnapshotReader reader(game.description, snapshot);
  const auto take = [&](const Member& member) { return member.Checked(reader.Take(member)); };
  const SlotRef parts = game.layout.At(new (slot) SlotHeader());
  std::ranges::fill(parts.started_with, -1);
  std::memcpy(parts.state, game.default_state, game.layout.state_bytes);
  WalkSlot(game, slot, take);
  RowKeys rows;
  if (reader.Has(RowKeys::kName)) WalkMembers(rows, take);
  reader.Finish();
  game.check(parts.state);
  return rows;
}

}  // namespace gridcade
