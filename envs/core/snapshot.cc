#include "envs/core/snapshot.h"

#include <algorithm>
#include <stdexcept>

#include "envs/base/hash.h"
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

}  // namespace

std::string WithChecksum(std::string body) {
  body += Checksum(body);
  return body;
}

SnapshotWriter::SnapshotWriter(const Description& game) : bytes_(kMagic) {
  Put(kSnapshotFormatVersion);
  Put(static_cast<int64_t>(game.name.size()));
  bytes_ += game.name;
  Put(game.rules_version);
}

// Zigzag, then seven bits a byte, lowest first.
void SnapshotWriter::Put(int64_t number) {
  uint64_t bits = static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63);
  for (; bits >= 0x80; bits >>= 7) bytes_ += static_cast<char>(bits | 0x80);
  bytes_ += static_cast<char>(bits);
}

std::string SnapshotWriter::Finish() && { return WithChecksum(std::move(bytes_)); }

SnapshotReader::SnapshotReader(const Description& game, std::string_view bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() > kMaxSnapshotBytes) {
    throw std::invalid_argument("it is not a Gridcade snapshot");
  }
  Expect(bytes.size() > kMagic.size() + kChecksumBytes);
  const std::string_view body = bytes.substr(0, bytes.size() - kChecksumBytes);
  Expect(bytes.ends_with(Checksum(body)));
  rest_ = body.substr(kMagic.size());

  const int64_t format = Take();
  if (format > kSnapshotFormatVersion) {
    throw std::invalid_argument(Concat("it has format version ", format, ", newer than the ",
                                       kSnapshotFormatVersion, " read here; upgrade Gridcade"));
  }
  Expect(format == kSnapshotFormatVersion);

  const auto name_bytes = static_cast<uint64_t>(Take());
  Expect(name_bytes <= rest_.size());
  const std::string_view name = rest_.substr(0, name_bytes);
  Expect(std::all_of(name.begin(), name.end(), [](char c) { return c >= '0' && c <= 'z'; }));
  rest_.remove_prefix(name_bytes);
  const int64_t rules = Take();
  if (name != game.name || rules != game.rules_version) {
    throw std::invalid_argument(Concat("it is of ", name, " v", rules, ", and this is ", game.name,
                                       " v", game.rules_version));
  }
}

int64_t SnapshotReader::Take() {
  uint64_t bits = 0;
  for (int shift = 0;; shift += 7) {
    Expect(!rest_.empty() && shift < 64);
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    bits |= uint64_t{byte & 0x7fu} << shift;
    if (byte < 0x80) return static_cast<int64_t>(bits >> 1 ^ (0 - (bits & 1)));
  }
}

void SnapshotReader::Finish() const { Expect(rest_.empty()); }

}  // namespace gridcade
