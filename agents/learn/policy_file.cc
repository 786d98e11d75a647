#include "agents/learn/policy_file.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "agents/learn/shipped.h"
#include "agents/learn/tensor_file.h"
#include "envs/base/errors.h"
#include "envs/base/platform_system.h"
#include "envs/base/text.h"
#include "envs/obs/hidden_names.h"
#include "envs/obs/view.h"

namespace gridcade::learn {
namespace {

template <class T>
std::vector<T> ValuesOf(const TensorFile& file, const std::string& name, const char* dtype) {
  const Tensor& tensor = file.tensors.at(name);
  Require(tensor.dtype == dtype && !tensor.bytes.empty() && tensor.bytes.size() % sizeof(T) == 0,
          "a tensor holds values of its own type");
  std::vector<T> values(tensor.bytes.size() / sizeof(T));
  std::memcpy(values.data(), tensor.bytes.data(), tensor.bytes.size());
  return values;
}

// A shipped policy's rows are bytes, with a scale for each row.
std::vector<float> ScaledRows(const TensorFile& file) {
  const auto bytes = ValuesOf<int8_t>(file, "network.rows.weight", "I8");
  const auto scales = ValuesOf<float>(file, "network.rows.scale", "F32");
  Require(bytes.size() % scales.size() == 0, "each row has a scale");
  const size_t width = bytes.size() / scales.size();
  std::vector<float> rows(bytes.size());
  for (size_t at = 0; at < rows.size(); ++at) {
    rows[at] = static_cast<float>(bytes[at]) * scales[at / width];
  }
  return rows;
}

Network NetworkIn(const TensorFile& file) {
  Arrays weights;
  constexpr std::string_view kPrefix = "network.";
  for (const auto& [name, tensor] : file.tensors) {
    if (!name.starts_with(kPrefix) || name == "network.rows.scale") continue;
    const bool scaled =
        name == "network.rows.weight" && file.tensors.contains("network.rows.scale");
    weights[name.substr(kPrefix.size())] = {
        tensor.shape, scaled ? ScaledRows(file) : ValuesOf<float>(file, name, "F32")};
  }
  return Network(weights);
}

// Not a fault of the file.
struct OtherGame : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

void RequireGame(const std::string& id, const Description& game, const std::string& name) {
  const std::vector<const GameTable*> known = GamesAndTasks();
  const auto entry = std::ranges::find(known, id, &GameTable::id);
  if (entry == known.end()) {
    throw BadFile(Concat(name, " needs ", id, ", which this Gridcade lacks. ", kHowToLoad));
  }
  const Description& own = (*entry)->description;
  if (own.name != game.name || own.rules_version != game.rules_version) {
    throw OtherGame(Concat(name, " was trained on ", own.name, "-v", own.rules_version, ", not ",
                           game.name, "-v", game.rules_version));
  }
}

ActionMap MapOf(const Description& game, const Description& spaces) {
  try {
    return ActionMap(game, spaces);
  } catch (const std::invalid_argument& error) {
    throw OtherGame(error.what());
  }
}

// A policy in the common spaces may have been trained on a game with other planes.
Sight SightIn(const Options& options, const Description& game) {
  Sight sight;
  if (options.contains("hide")) sight.hidden = ReadHidden(game, options.at("hide")).hidden;
  if (!options.contains("view")) return sight;
  sight.view = static_cast<int>(ParseInt("view", options.at("view"), 3, kMaxSide - 1));
  Require(sight.view % 2 == 1, "the view is odd");
  return sight;
}

[[noreturn]] void RefusePacked(const std::string& name) {
  throw BadFile(name + " has a network for packed observations, and this agent needs obs=sparse");
}

// A checkpoint of a PyTorch network has some observations, and the outputs that it gave for them.
// Its code may have been changed, and the weights alone don't show that.
bool GivesProbedOutputs(const Policy& policy, const TensorFile& file) {
  constexpr float kTolerance = 1e-3F;  // Of the largest output.
  const auto obs = ValuesOf<Feature>(file, "probe.obs", "I32");
  const auto wanted = ValuesOf<float>(file, "probe.outputs", "F32");
  const size_t count = obs.size() / kSparseLength;
  const size_t actions = policy.num_actions();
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

Policy PolicyIn(const TensorFile& file, Head head, const std::string& name) {
  if (!file.tensors.contains("probe.obs")) return {NetworkIn(file), head};
  try {
    Policy policy(NetworkIn(file), head);
    Require(GivesProbedOutputs(policy, file), "the network is the built-in one");
    return policy;
  } catch (const std::exception&) {  // The checksum is right, so its layers are others.
    throw BadFile("the network in " + name +
                  " is not the built-in one, so only the code that trained it can play it");
  }
}

SharedPolicy Parse(std::string_view bytes, const std::string& name, const Description& game) {
  if (bytes.starts_with("PK\x03\x04")) RefusePacked(name);  // Format 1, a zip archive.
  const TensorFile file = ReadTensorFile(bytes, name);
  const auto run = nlohmann::json::parse(file.run);
  const Options options = run.at("options");
  if (options.at("obs") != "sparse") RefusePacked(name);
  const ObsOptions obs = SpacesIn(options);
  if (!obs.common) RequireGame(run.at("env_id"), game, name);
  const Description spaces = obs.SpacesOf(game);
  Require(spaces.num_actions() > 0, "the game has those actions");

  std::map<std::string, std::string> given;
  for (const auto& setting : run.at("settings").items()) {
    Require(setting.value().is_primitive(), "a setting is one value");
    const auto& value = setting.value();
    given[setting.key()] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  const auto moments = ValuesOf<double>(file, "reward.moments", "F64");
  const Settings settings = SettingsFor(game.name, given);
  auto trained = std::make_shared<const TrainedPolicy>(TrainedPolicy{
      .game = TableOf(game),
      .common = obs.common,
      .actions = obs.has_own_actions() ? std::nullopt : std::optional(MapOf(game, spaces)),
      .sight = SightIn(options, game),
      .writer = SparseWriter(spaces),
      .policy = PolicyIn(file, HeadOf(settings.algorithm), name),
      .options = options,
      .settings = settings,
      .sign_reward = options.contains("reward") && options.at("reward") == "sign",
      .reward_scale = RewardScaleOf({moments.at(0), moments.at(1), moments.at(2)})});
  const NetworkShape& shape = trained->policy.network().shape();
  Require(shape.num_features == trained->writer.num_features() &&
              shape.num_actions() == spaces.num_actions() &&
              shape.is_normalised == (settings.algorithm == AlgorithmName::kPqn),
          "the network fits the game");
  return trained;
}

}  // namespace

PolicyOutput TrainedPolicy::Forward(const void* state, const Sight& given, Memory* memory) const {
  alignas(kCacheLineBytes) BitPlanes own;
  alignas(kCacheLineBytes) BitPlanes by_roles;
  // For one state, the AVX2 build is no faster.
  game.writers.record.portable({state}, 1, &own);
  (sight.hidden | given.hidden).Erase(own);
  if (common) roles.Merge(own, by_roles);
  BitPlanes& shown = common ? by_roles : own;
  if (const int side = given.view != 0 ? given.view : sight.view) HideBeyondView(shown, side);
  std::array<Feature, kSparseLength> obs;
  writer.Write(shown, obs.data());
  const PolicyOutput output = policy.Forward(
      given.is_blank ? std::span<const Feature>() : WithoutPadding(obs.data()), memory);
  return actions ? output.InOwnActions(*actions) : output;
}

void TrainedPolicy::Took(Action action, Memory& memory) const {
  if (!policy.remembers()) return;
  if (actions && actions->own[memory.last_action] == action) return;
  memory.last_action = static_cast<int8_t>(actions ? actions->offered[action] : action);
}

SharedPolicy ParsePolicy(std::string_view bytes, const std::string& name, const Description& game) {
  try {
    return Parse(bytes, name, game);
  } catch (const OtherGame&) {
    throw;
  } catch (const BadFile&) {
    throw;
  } catch (const UnknownArray& error) {
    throw BadFile(Concat(name, ": ", error.what()));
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
  if (size > kMaxTensorFileBytes) throw BadFile(file + " is too large; the limit is 2 GiB");
  // With room to spare, since a run that is going on replaces its checkpoint with longer ones.
  return ParsePolicy(ReadFile(file, 2 * size), file, game);
}

SharedPolicy ShippedPolicy(const Description& game) {
  const std::string name = Concat(game.name, "-v", game.rules_version);
  const std::string_view bytes = ShippedFile(name);
  return bytes.empty() ? nullptr : ParsePolicy(bytes, "the policy of " + name, game);
}

}  // namespace gridcade::learn
