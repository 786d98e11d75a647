#include "agents/learn/tensor_file.h"

#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "envs/base/errors.h"
#include "envs/base/text.h"
#include "envs/core/game.h"

namespace gridcade::learn {

namespace {

// The library would cast a fraction, or a number that is out of range, without a check.
const nlohmann::json& Counts(const nlohmann::json& tensor, const char* key) {
  const nlohmann::json& counts = tensor.at(key);
  for (const nlohmann::json& count : counts) {
    Require(count.is_number_unsigned(), "sizes and offsets are whole numbers");
  }
  return counts;
}

}  // namespace

// The file has the length of a JSON header, the header, and the tensors' bytes.
TensorFile ReadTensorFile(std::string_view bytes, const std::string& name) {
  constexpr uint64_t kMaxHeaderBytes = 16 << 20;
  uint64_t length = 0;
  Require(bytes.size() >= sizeof(length), "there is a header");
  std::memcpy(&length, bytes.data(), sizeof(length));
  Require(length <= kMaxHeaderBytes, "the header is short");
  const std::string_view data = bytes.substr(sizeof(length) + length);
  const auto header = nlohmann::json::parse(bytes.substr(sizeof(length), length));
  const auto metadata = [&](const char* key) -> std::string {
    return header.at("__metadata__").at(key);
  };

  TensorFile file = {metadata("format") == "gridcade policy",
                     std::stoi(metadata("format_version"))};
  Require(file.is_policy || metadata("format") == "gridcade checkpoint", "the format is known");
  if (const int newest = file.is_policy ? kPolicyVersion : kCheckpointVersion;
      file.version > newest) {
    throw BadFile(Concat(name, " has format version ", file.version, ", newer than the ", newest,
                         " read here; upgrade Gridcade"));
  }
  file.run = metadata("run");
  std::vector<std::string_view> parts = {file.run};
  for (const auto& item : header.items()) {  // In the order of their names, as the checksum needs.
    if (item.key() == "__metadata__") continue;
    const nlohmann::json& tensor = item.value();
    const std::array<size_t, 2> offsets = Counts(tensor, "data_offsets");
    Require(offsets[0] <= offsets[1] && offsets[1] <= data.size(), "a tensor is in the file");
    parts.push_back(data.substr(offsets[0], offsets[1] - offsets[0]));
    file.tensors[item.key()] = {tensor.at("dtype"), Counts(tensor, "shape"), parts.back()};
  }
  Require(Crc32(parts) == std::stoul(metadata("crc32"), nullptr, 16), "the checksum matches");
  return file;
}

uint32_t Crc32(const std::vector<std::string_view>& parts) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
      uint32_t& entry = table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) entry = (entry >> 1) ^ ((entry & 1) * 0xedb88320);
    }
    return table;
  }();
  uint32_t crc = UINT32_MAX;
  for (const std::string_view part : parts) {
    for (const uint8_t byte : part) crc = (crc >> 8) ^ kTable[(crc ^ byte) & 0xff];
  }
  return ~crc;
}

}  // namespace gridcade::learn
