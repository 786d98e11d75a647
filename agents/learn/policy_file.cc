#include "agents/learn/policy_file.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "agents/learn/shipped.h"
#include "envs/base/errors.h"
#include "envs/base/platform_system.h"
#include "envs/base/text.h"
#include "envs/obs/view.h"

namespace gridcade::learn {
namespace {

constexpr uintmax_t kMaxFileBytes = uintmax_t{1} << 30;
constexpr uint64_t kMaxHeaderBytes = 1 << 20;
constexpr int kCheckpointVersion = 3;
constexpr int kPolicyVersion = 1;

// As zlib computes it.
uint32_t Crc32(std::string_view bytes, uint32_t before) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
      uint32_t& entry = table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) entry = (entry >> 1) ^ ((entry & 1) * 0xedb88320);
    }
    return table;
  }();
  uint32_t crc = ~before;
  for (const uint8_t byte : bytes) crc = (crc >> 8) ^ kTable[(crc ^ byte) & 0xff];
  return ~crc;
}

template <class T>
std::vector<T> NumbersIn(std::string_view bytes) {
  Require(!bytes.empty() && bytes.size() % sizeof(T) == 0,
          "a tensor holds whole numbers of values");
  std::vector<T> numbers(bytes.size() / sizeof(T));
  std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return numbers;
}

// A safetensors file: the length of a JSON header, the header, and the tensors' bytes.
class Tensors {
 public:
  explicit Tensors(std::string_view bytes) {
    const uint64_t length = NumbersIn<uint64_t>(bytes.substr(0, sizeof(uint64_t))).front();
    Require(length <= kMaxHeaderBytes, "the header is short");
    data_ = bytes.substr(sizeof(length) + length);
    header_ = nlohmann::json::parse(bytes.substr(sizeof(length), length));
  }

  std::string Metadata(const char* key) const { return header_.at("__metadata__").at(key); }
  bool Has(const std::string& name) const { return header_.contains(name); }
  Dimensions Shape(const std::string& name) const { return Counts(name, "shape"); }

  template <class T>
  std::vector<T> Values(const std::string& name, const char* type) const {
    Require(header_.at(name).at("dtype") == type, "each tensor has its own type");
    return NumbersIn<T>(Bytes(name));
  }

  void CheckSum() const {
    uint32_t sum = Crc32(Metadata("run"), 0);
    for (const auto& tensor : header_.items()) {
      if (tensor.key() != "__metadata__") sum = Crc32(Bytes(tensor.key()), sum);
    }
    Require(sum == std::stoul(Metadata("crc32"), nullptr, 16), "the checksum matches");
  }

 private:
  // The library would cast a fraction, or a number that is out of range, without a check.
  const nlohmann::json& Counts(const std::string& name, const char* key) const {
    const nlohmann::json& counts = header_.at(name).at(key);
    for (const nlohmann::json& count : counts) {
      Require(count.is_number_unsigned(), "sizes and offsets are whole numbers");
    }
    return counts;
  }

  std::string_view Bytes(const std::string& name) const {
    const std::array<size_t, 2> offsets = Counts(name, "data_offsets");
    Require(offsets[0] <= offsets[1] && offsets[1] <= data_.size(), "a tensor is in the file");
    return data_.substr(offsets[0], offsets[1] - offsets[0]);
  }

  nlohmann::json header_;  // Its keys are sorted, as the checksum needs.
  std::string_view data_;
};

// A shipped policy's rows are bytes, with a scale for each row.
std::vector<float> ScaledRows(const Tensors& tensors) {
  const auto bytes = tensors.Values<int8_t>("network.rows.weight", "I8");
  const auto scales = tensors.Values<float>("network.rows.scale", "F32");
  Require(bytes.size() % scales.size() == 0, "each row has a scale");
  const size_t width = bytes.size() / scales.size();
  std::vector<float> rows(bytes.size());
  for (size_t at = 0; at < rows.size(); ++at) {
    rows[at] = static_cast<float>(bytes[at]) * scales[at / width];
  }
  return rows;
}

Network NetworkIn(const Tensors& tensors) {
  Arrays weights;
  for (const std::string name :
       {"rows.weight", "bias", "hidden.weight", "hidden.bias", "head.weight", "head.bias"}) {
    const bool scaled = name == "rows.weight" && tensors.Has("network.rows.scale");
    weights[name] = {
        tensors.Shape("network." + name),
        scaled ? ScaledRows(tensors) : tensors.Values<float>("network." + name, "F32")};
  }
  return Network(weights);
}

void CheckFormat(const Tensors& tensors, const std::string& name) {
  const std::string format = tensors.Metadata("format");
  Require(format == "gridcade checkpoint" || format == "gridcade policy", "the format is known");
  const int newest = format == "gridcade policy" ? kPolicyVersion : kCheckpointVersion;
  if (const int version = std::stoi(tensors.Metadata("format_version")); version > newest) {
    throw BadFile(Concat(name, " has format version ", version, ", newer than the ", newest,
                         " read here; upgrade Gridcade"));
  }
  tensors.CheckSum();
}

// Not a fault of the file.
struct OtherGame : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

void RequireGame(const std::string& id, const Description& game, const std::string& name) {
  const auto entry = std::ranges::find(AllGames(), id, &GameEntry::id);
  if (entry == AllGames().end()) {
    throw BadFile(Concat(name, " needs ", id, ", which this Gridcade lacks. ", kHowToLoad));
  }
  const Description& own = entry->description;
  if (own.name != game.name || own.rules_version != game.rules_version) {
    throw OtherGame(Concat(name, " was trained on ", own.name, "-v", own.rules_version, ", not ",
                           game.name, "-v", game.rules_version));
  }
}

ActionMap MapOf(const Description& game) {
  try {
    return ActionMap(game);
  } catch (const std::invalid_argument& error) {
    throw OtherGame(error.what());
  }
}

int ViewIn(const Options& options) {
  if (!options.contains("view")) return 0;
  const auto view = static_cast<int>(ParseInt("view", options.at("view"), 3, kMaxSide - 1));
  Require(view % 2 == 1, "the view is odd");
  return view;
}

[[noreturn]] void RefusePacked(const std::string& name) {
  throw BadFile(name + " has a network for packed observations, and this agent needs obs=sparse");
}

// A checkpoint of a PyTorch network has some observations, and the outputs that it gave for them.
// Its code may have been changed, and the weights alone don't show that.
bool GivesProbedOutputs(const Policy& policy, const Tensors& tensors) {
  constexpr float kTolerance = 1e-3F;  // Of the largest output.
  const auto obs = tensors.Values<Feature>("probe.obs", "I32");
  const auto wanted = tensors.Values<float>("probe.outputs", "F32");
  const size_t count = obs.size() / kSparseLength;
  const size_t actions = policy.network().shape.num_actions;
  if (obs.size() % kSparseLength != 0 || wanted.size() != count * (actions + 1)) return false;
  std::vector<float> logits(count * actions);
  std::vector<float> values(count);
  policy.Evaluate(obs, kSparseLength, logits.data(), values.data());
  float largest = 0;
  for (const float output : wanted) largest = std::max(largest, std::abs(output));
  for (size_t at = 0; at < wanted.size(); ++at) {
    const size_t row = at / (actions + 1);
    const size_t column = at % (actions + 1);
    const float output = column < actions ? logits[row * actions + column] : values[row];
    if (!(std::abs(output - wanted[at]) <= kTolerance * largest)) return false;
  }
  return true;
}

Policy PolicyIn(const Tensors& tensors, const std::string& name) {
  if (!tensors.Has("probe.obs")) return Policy(NetworkIn(tensors));
  try {
    Policy policy(NetworkIn(tensors));
    Require(GivesProbedOutputs(policy, tensors), "the network is the built-in one");
    return policy;
  } catch (const std::exception&) {  // The checksum is right, so its layers are others.
    throw BadFile("the network in " + name +
                  " is not the built-in one, so only the code that trained it can play it");
  }
}

SharedPolicy Parse(std::string_view bytes, const std::string& name, const Description& game) {
  if (bytes.starts_with("PK\x03\x04")) RefusePacked(name);  // Format 1, a zip archive.
  const Tensors tensors(bytes);
  CheckFormat(tensors, name);
  const auto run = nlohmann::json::parse(tensors.Metadata("run"));
  const Options options = run.at("options");
  if (options.at("obs") != "sparse") RefusePacked(name);
  const bool common = IsOn(options, "common");
  if (!common) RequireGame(run.at("env_id"), game, name);
  const Description& spaces = common ? kCommonSpaces : game;

  std::map<std::string, std::string> settings;
  for (const auto& setting : run.at("settings").items()) {
    Require(setting.value().is_primitive(), "a setting is one value");
    settings[setting.key()] = setting.value().dump();
  }
  const auto moments = tensors.Values<double>("reward.moments", "F64");
  auto trained = std::make_shared<const TrainedPolicy>(
      TrainedPolicy{.game = TableOf(game),
                    .common = common ? std::optional(MapOf(game)) : std::nullopt,
                    .view = ViewIn(options),
                    .writer = SparseWriter(spaces),
                    .policy = PolicyIn(tensors, name),
                    .options = options,
                    .settings = SettingsFor(game.name, settings),
                    .sign_reward = options.contains("reward") && options.at("reward") == "sign",
                    .reward_scale = RewardScaleOf({moments.at(0), moments.at(1), moments.at(2)})});
  const NetworkShape& shape = trained->policy.network().shape;
  Require(shape.num_features == trained->writer.num_features() &&
              shape.num_actions == spaces.num_actions(),
          "the network fits the game");
  return trained;
}

}  // namespace

Answer TrainedPolicy::Ask(const void* state, int given_view) const {
  BitPlanes own;
  BitPlanes by_roles;
  record({state}, 1, &own);
  if (common) roles.Merge(own, by_roles);
  BitPlanes& shown = common ? by_roles : own;
  if (const int side = given_view != 0 ? given_view : view) HideBeyondView(shown, side);
  std::array<Feature, kSparseLength> obs;
  writer.Write(shown, obs.data());
  const Answer answer = policy.Ask(WithoutPadding(obs.data()));
  return common ? answer.InOwnActions(*common) : answer;
}

SharedPolicy ParsePolicy(std::string_view bytes, const std::string& name, const Description& game) {
  try {
    return Parse(bytes, name, game);
  } catch (const OtherGame&) {
    throw;
  } catch (const BadFile&) {
    throw;
  } catch (const std::exception&) {
    throw BadFile(name + " is damaged, or is not a Gridcade checkpoint");
  }
}

SharedPolicy LoadPolicy(const std::string& path, const Description& game) {
  namespace fs = std::filesystem;
  std::error_code error;
  std::string file = path;
  if (fs::is_directory(FilePath(path), error)) {
    if (!file.ends_with('/')) file += '/';
    const bool has_format_2 = fs::exists(FilePath(file + "checkpoint.safetensors"), error);
    file += has_format_2 ? "checkpoint.safetensors" : "checkpoint.pt";
  }
  const uintmax_t size = fs::file_size(FilePath(file), error);
  if (error) throw BadFile("there is no checkpoint at " + path);
  if (size > kMaxFileBytes) throw BadFile(file + " is too large; the limit is 1 GiB");
  // With room to spare, since a run that is going on replaces its checkpoint with longer ones.
  return ParsePolicy(ReadFile(file, 2 * size), file, game);
}

SharedPolicy ShippedPolicy(const Description& game) {
  const std::string name = Concat(game.name, "-v", game.rules_version);
  const std::string_view bytes = ShippedFile(name);
  return bytes.empty() ? nullptr : ParsePolicy(bytes, "the policy of " + name, game);
}

}  // namespace gridcade::learn
