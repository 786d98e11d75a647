#include "agents/replay.h"

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "envs/base/text.h"

namespace gridcade {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kFormatName = "gridcade replay";
constexpr std::string_view kActionDigits = "0123456789abcdefghijklmnopqrstuvwxyz";

Options Packed(Options options) {
  options["obs"] = "packed";
  return options;
}

std::string ActionsAsText(const std::vector<Action>& actions) {
  std::string text;
  for (const Action action : actions) text += kActionDigits[action];
  return text;
}

std::string HashAsText(uint64_t hash) { return Concat(std::hex, hash); }

[[noreturn]] void FailAltered(const std::string& cause) {
  throw std::invalid_argument("it has been altered: " + cause);
}

Json ReadObject(std::string_view text) {
  // A replay nests two deep. Copying or printing a much deeper value would overflow the stack.
  const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth <= 2; };
  Json file = Json::parse(text, shallow, /*allow_exceptions=*/false);
  if (file.is_object() && file["format"] == kFormatName) return file;
  if (text.empty()) throw std::invalid_argument("it is empty");
  const std::string start = Concat("{\n  \"format\": \"", kFormatName);
  if (!start.starts_with(text) && text.find(kFormatName) == std::string_view::npos) {
    throw std::invalid_argument("it is not a Gridcade replay");
  }
  throw std::invalid_argument("it is cut short or damaged");
}

uint64_t Number(const Json& file, const char* key) {
  if (!file.contains(key) || !file[key].is_number_unsigned()) {
    FailAltered(Concat("its ", key, " is missing or not a whole number"));
  }
  return file[key].get<uint64_t>();
}

std::string Text(const Json& object, const std::string& key) {
  if (!object.contains(key) || !object[key].is_string()) {
    FailAltered(Concat("its ", key, " is missing or not text"));
  }
  return object[key].get<std::string>();
}

Options OptionsIn(const Json& file) {
  if (!file.contains("options") || !file["options"].is_object()) FailAltered("it has no options");
  Options options;
  for (const auto& option : file["options"].items()) {
    options[option.key()] = Text(file["options"], option.key());
  }
  // With `layout`, a replay could make its reader open any file.
  if (options.contains("layout") || options != PlayOptions(options)) {
    FailAltered("it has an option that no replay holds");
  }
  return options;
}

void RequireVersions(const Json& file) {
  const uint64_t format = Number(file, "format_version");
  if (format > kReplayFormatVersion) {
    throw std::invalid_argument(Concat("it has format version ", format, ", newer than the ",
                                       kReplayFormatVersion, " read here; upgrade Gridcade"));
  }
  if (format != kReplayFormatVersion) FailAltered("its format_version never existed");
  const Description& game = FindGame(Text(file, "game")).description;
  const uint64_t rules = Number(file, "rules_version");
  if (std::cmp_not_equal(rules, game.rules_version)) {
    throw std::invalid_argument(Concat("it needs rules version ", rules, " of ", game.name,
                                       ", and this Gridcade has version ", game.rules_version));
  }
}

}  // namespace

Playthrough::Playthrough(std::string_view game, const Options& options, uint64_t seed)
    : engine_(game, 1, ForWholeEpisodes(Packed(PlayOptions(options)))), buffers_(engine_) {
  engine_.Reset({.seeds = {seed}}, buffers_.outputs());
  HashWhatIsShown();
}

void Playthrough::Step(Action action) {
  engine_.Step({&action, 1}, buffers_.outputs());
  HashWhatIsShown();
}

void Playthrough::HashWhatIsShown() {
  const Status& status = engine_.status(0);
  const std::array<int64_t, 3> numbers = {status.score, status.lives, status.stage};
  const auto* planes = reinterpret_cast<const char*>(buffers_.outputs().obs);
  hash_ = HashBytes({planes, engine_.obs_bytes()}, hash_);
  hash_ = HashBytes({reinterpret_cast<const char*>(numbers.data()), sizeof(numbers)}, hash_);
}

Replay MakeReplay(std::string_view game, const Options& options, uint64_t seed,
                  std::vector<Action> actions) {
  if (actions.size() > kMaxReplaySteps) {
    throw std::invalid_argument(
        Concat("a replay holds up to ", kMaxReplaySteps, " steps, not ", actions.size()));
  }
  Playthrough episode(game, options, seed);
  Engine& engine = episode.engine();
  for (size_t step = 0; step < actions.size(); ++step) {
    if (engine.ended(0)) {
      throw std::invalid_argument(
          Concat("the episode ends after ", step, " of the ", actions.size(), " actions"));
    }
    if (actions[step] >= engine.game().num_actions()) {
      engine.RefuseAction(static_cast<int>(step), Concat(int{actions[step]}));
    }
    episode.Step(actions[step]);
  }
  Replay replay{std::string(engine.game().name), PlayOptions(engine.settings().options), seed,
                std::move(actions), engine.status(0).score};
  // The inputs are hashed too, since a changed one need not show in the episode.
  replay.hash = HashBytes(Concat(seed, ' ', ActionsAsText(replay.actions)), episode.hash());
  for (const auto& [name, value] : replay.options) {
    replay.hash = HashBytes(Concat(' ', name, '=', value), replay.hash);
  }
  return replay;
}

std::string FormatReplay(const Replay& replay) {
  const nlohmann::ordered_json file = {
      {"format", kFormatName},
      {"format_version", kReplayFormatVersion},
      {"game", replay.game},
      {"rules_version", FindGame(replay.game).description.rules_version},
      {"options", replay.options},
      {"seed", replay.seed},
      {"score", replay.score},
      {"hash", HashAsText(replay.hash)},
      {"actions", ActionsAsText(replay.actions)},
  };
  return file.dump(2) + '\n';
}

Replay ParseReplay(std::string_view text) {
  const Json file = ReadObject(text);
  RequireVersions(file);
  std::vector<Action> actions;
  for (const char digit : Text(file, "actions")) {
    const size_t action = kActionDigits.find(digit);
    if (action == std::string_view::npos) FailAltered("its actions are not all digits and letters");
    actions.push_back(static_cast<Action>(action));
  }
  const Options options = OptionsIn(file);
  const uint64_t seed = Number(file, "seed");
  Replay replay;
  try {
    replay = MakeReplay(Text(file, "game"), options, seed, std::move(actions));
  } catch (const std::invalid_argument& error) {
    FailAltered(error.what());
  }
  if (std::cmp_not_equal(replay.score, Number(file, "score"))) {
    FailAltered(Concat("its actions score ", replay.score, ", not ", Number(file, "score")));
  }
  if (HashAsText(replay.hash) != Text(file, "hash")) FailAltered("its hash does not match");
  return replay;
}

Replay LoadReplay(const std::string& path) {
  const std::string text = ReadFile(path, kMaxReplayBytes);
  try {
    return ParseReplay(text);
  } catch (const std::invalid_argument& error) {
    throw BadFile(Concat("can't use the replay ", path, ": ", error.what()));
  }
}

}  // namespace gridcade
