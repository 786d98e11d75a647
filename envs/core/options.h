// Options as users give them, and as the engine uses them. Python, the command line and C++ all
// go through this one reader.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "envs/core/game.h"

namespace gridcade {

// {{"obs", "packed"}, {"lives", "1"}}
using Options = std::map<std::string, std::string>;

enum class ObsKind { kPlanes, kPacked, kRgb };
enum class Autoreset { kNextStep, kSameStep, kDisabled };

struct ObsOptions {
  ObsKind kind = ObsKind::kPlanes;
  bool channels_last = false;
  bool floats = false;
  int view = 0;  // The side of the square, or 0 for the whole field.
};

// The level numbers first, first + stride, ...: `count` of them.
struct LevelRange {
  int64_t first = 0;
  int64_t stride = 1;
  int64_t count = 0;

  constexpr int64_t At(int64_t index) const { return first + index * stride; }
  constexpr bool Has(int64_t number) const {
    return number >= first && (number - first) % stride == 0 && (number - first) / stride < count;
  }
};

struct EnvSettings {
  ObsOptions obs;
  int64_t max_episode_steps = INT64_MAX;
  bool sign_reward = false;
  Probability sticky_actions{0};
  int lives = 1;
  int start_stage = 1;
  std::optional<std::string> layout_text;
  std::string layout_name;  // For messages.
  LevelRange levels;        // Empty unless levels are generated.
  int num_threads = 0;      // 0 leaves it to the engine.
  Autoreset autoreset = Autoreset::kNextStep;
  GameOptions game;

  // What was given, with a `layout` replaced by its `layout_text`, so that these make the same
  // environment after the file is gone.
  Options options;
};

struct OptionHelp {
  std::string name;
  std::string fallback;
  std::string meaning;
};

// The options that a game accepts.
std::vector<OptionHelp> OptionsOf(const Description& game, bool has_levels);

// Only the options that decide how an episode goes, as opposed to how it is shown or stepped.
Options PlayOptions(Options options);

// With autoreset disabled, for callers that start each episode themselves.
Options ForWholeEpisodes(Options options);

// Throws std::invalid_argument for an unknown option, a wrong value or a conflict.
EnvSettings ReadSettings(const Description& game, bool has_levels, const Options& options);

}  // namespace gridcade
