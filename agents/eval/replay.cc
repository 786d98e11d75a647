#include "agents/replay.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "agents/eval/json.h"
#include "agents/eval/runner.h"
#include "envs/base/text.h"
#include "envs/core/stored_level.h"

namespace gridcade {
namespace {

constexpr std::string_view kFormatName = "gridcade replay";
constexpr std::string_view kActionDigits = "0123456789abcdefghijklmnopqrstuvwxyz";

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
  try {
    Json file = Json::parse(text, shallow);
    if (file.is_object() && file["format"] == kFormatName) return file;
  } catch (const Json::exception& error) {
    throw std::invalid_argument(Concat("it is not valid JSON: ", error.what()));
  }
  throw std::invalid_argument("it is not a Gridcade replay");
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
  // With `layout` or a bot, a replay could make its reader open any file.
  if (options.contains("layout") || options != WithoutBots(PlayOptions(options))) {
    FailAltered("it has an option that no replay holds");
  }
  return options;
}

// The inputs are hashed too, since a changed one need not show in the episode.
uint64_t WithInputs(uint64_t hash, const Replay& replay, const Options& options) {
  hash = HashBytes(Concat(replay.seed, ' ', ActionsAsText(replay.actions)), hash);
  for (const auto& [name, value] : options) hash = HashBytes(Concat(' ', name, '=', value), hash);
  return hash;
}

// It needs no rules, so it is still right after the game has changed.
std::string ChecksumOf(const Json& file, const Replay& replay, const Options& options) {
  const Json others = {file["game"], file["rules_version"], file["score"], file["hash"]};
  return HashAsText(WithInputs(HashBytes(others.dump()), replay, options));
}

struct Played {
  Replay replay;
  uint64_t hash_of_play;
};

// A task's replay is its game's. Bots act by what they see, so they keep the options of sight.
Engine EngineToReplay(std::string_view name, const Options& options) {
  const GameTable& game = TableOf(FindGame(name).description);
  Options played = ForWholeEpisodes(PlayOptions(options));
  played["obs"] = "packed";
  if (WithoutBots(options) != options) played.merge(SightOptions(options));
  return {game.name, RowsOfMatch(game, played), played};
}

// In a game of several players, returns the actions of all, with those of any bots.
std::vector<Action> PlayThrough(Playthrough& episode, std::span<const Action> actions) {
  const Engine& engine = episode.engine();
  const size_t rows = engine.rows();
  if (actions.size() % rows != 0) {
    throw std::invalid_argument(Concat("got ", actions.size(), " actions; each step takes ", rows));
  }
  if (actions.size() / rows > kMaxReplaySteps) {
    throw std::invalid_argument(Concat("a replay holds up to ", kMaxReplaySteps, " steps"));
  }
  std::vector<Action> all;
  for (size_t at = 0; at < actions.size(); ++at) {
    if (engine.ended(0)) {
      throw std::invalid_argument(
          Concat("the episode ends after ", at, " of the ", actions.size(), " actions"));
    }
    if (actions[at] >= engine.game().num_actions()) {
      engine.RefuseAction(static_cast<int>(at), Concat(int{actions[at]}));
    }
    if ((at + 1) % rows != 0) continue;
    episode.Step(actions.subspan(at + 1 - rows, rows));
    if (const auto last_actions = engine.entry().match.last_actions) {
      std::ranges::copy(last_actions(engine.state(0)), std::back_inserter(all));
    }
  }
  return all;
}

Played Play(std::string_view game, const Options& options, uint64_t seed,
            std::vector<Action> actions) {
  Playthrough episode(game, options, seed);
  PlayThrough(episode, actions);
  const Engine& engine = episode.engine();
  Replay replay{engine.entry().name, PlayOptions(engine.settings().options), seed,
                std::move(actions), engine.status(0).score};
  replay.hash = WithInputs(episode.hash(), replay, replay.options);
  return {std::move(replay), episode.hash()};
}

struct ActionLog final : Sink {
  void Step(int64_t /*episode*/, const Transition& transition) override {
    actions.insert(actions.end(), transition.played.begin(), transition.played.end());
  }

  std::vector<Action> actions;
};

}  // namespace

Playthrough::Playthrough(std::string_view game, const Options& options, uint64_t seed)
    : engine_(EngineToReplay(game, options)), buffers_(engine_) {
  engine_.Reset({.seeds = Seeds(engine_.rows(), seed)}, buffers_.outputs());
  HashWhatIsShown();
}

void Playthrough::Step(std::span<const Action> actions) {
  engine_.Step(actions, buffers_.outputs());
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
  const GameTable& table = FindGame(game);
  if (table.task) {
    return MakeReplay(TableOf(table.description).name, ReadSettings(table, options).options, seed,
                      std::move(actions));
  }
  if (const ObsOptions obs = SpacesIn(options); !obs.has_own_actions()) {
    const Engine engine(table.name, 1, {{obs.common ? "common" : "minimal_actions", "true"}});
    for (int step = 0; step < std::ssize(actions); ++step) {
      Action& action = actions[step];
      if (action >= engine.spaces().num_actions()) engine.RefuseAction(step, Concat(int{action}));
      action = engine.OwnAction(0, action);
    }
  }
  if (WithoutBots(options) != options && table.match.step) {
    // A replay must not depend on an agent, which a later release may change.
    Playthrough with_bots(game, options, seed);
    return Play(game, WithoutBots(options), seed, PlayThrough(with_bots, actions)).replay;
  }
  return Play(game, options, seed, std::move(actions)).replay;
}

Replay RecordReplay(Schedule schedule, const PlayerFactory& make_player, int64_t max_steps,
                    const Progress& progress) {
  schedule.episodes = 1;
  ActionLog log;
  Runner runner(schedule, make_player, log, Seeding::kAsGiven);
  // One step too many is enough to be refused, and an episode may never end.
  runner.Run(progress, std::min<int64_t>(max_steps, kMaxReplaySteps + 1));
  const Engine& engine = runner.engine();
  return Play(engine.entry().name, WithoutBots(engine.settings().options), schedule.seed,
              std::move(log.actions))
      .replay;
}

std::string FormatReplay(const Replay& replay) {
  const Description& game = FindGame(replay.game).description;
  Json file = {
      {"format", kFormatName},
      {"format_version", kReplayFormatVersion},
      {"game", game.name},
      {"rules_version", game.rules_version},
      {"options", replay.options},
      {"seed", SeedAsJson(replay.seed)},
      {"score", replay.score},
      {"hash", HashAsText(replay.hash)},
      {"actions", ActionsAsText(replay.actions)},
  };
  file["checksum"] = ChecksumOf(file, replay, replay.options);
  return file.dump(2) + '\n';
}

Replay ParseReplay(std::string_view text) {
  const Json file = ReadObject(text);
  const uint64_t format = Number(file, "format_version");
  if (format > kReplayFormatVersion) {
    throw std::invalid_argument(Concat("it has format version ", format, ", newer than the ",
                                       kReplayFormatVersion, " read here; upgrade Gridcade"));
  }
  if (format == 0) FailAltered("its format_version never existed");
  const GameTable& game = FindGame(Concat(Text(file, "game"), "-v", Number(file, "rules_version")));
  std::vector<Action> actions;
  for (const char digit : Text(file, "actions")) {
    const size_t action = kActionDigits.find(digit);
    if (action == std::string_view::npos) FailAltered("its actions are not all digits and letters");
    actions.push_back(static_cast<Action>(action));
  }
  const Options stored = OptionsIn(file);
  const bool is_text = file.contains("seed") && file["seed"].is_string();
  const uint64_t seed = is_text ? ParseSeed("its seed", Text(file, "seed")) : Number(file, "seed");
  if (!file.contains("score") || !file["score"].is_number_integer()) {
    FailAltered("its score is missing or not a whole number");
  }
  const std::string hash = Text(file, "hash");
  try {
    const auto [replay, hash_of_play] = Play(
        game.name, format == 1 ? UpgradeStoredOptions(game.name, stored) : stored, seed, actions);
    if (file["score"].dump() != Concat(replay.score)) {
      throw std::invalid_argument(
          Concat("its actions score ", replay.score, ", not ", file["score"].dump()));
    }
    // The hash is over the options as they stand in the file, which in format 1 is as typed.
    if (HashAsText(WithInputs(hash_of_play, replay, stored)) == hash) return replay;
    throw std::invalid_argument("its hash does not match");
  } catch (const std::invalid_argument& error) {
    const std::string changed =
        Concat("the rules of ", game.name, " have changed since it was saved: ", error.what());
    if (!file.contains("checksum"))
      throw std::invalid_argument("it has been altered, or " + changed);
    if (file["checksum"] != ChecksumOf(file, {.seed = seed, .actions = actions}, stored)) {
      FailAltered(error.what());
    }
    throw std::invalid_argument(changed);
  }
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
