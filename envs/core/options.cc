#include "envs/core/options.h"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "envs/base/text.h"
#include "envs/base/thread_pool.h"
#include "envs/core/level_text.h"

namespace gridcade {
namespace {

using Text = const std::string&;

struct Option : OptionHelp {
  std::function<void(Text name, Text value)> read;
};

int ParseView(Text name, Text value) {
  const auto side = static_cast<int>(ParseInt(name, value, 3, kMaxSide - 1));
  if (side % 2 == 0) {
    throw std::invalid_argument(
        Concat(name, " is ", side, "; it must be odd, so that the player is in the middle"));
  }
  return side;
}

LevelRange ParseLevels(Text name, Text value) {
  const auto parts = Split(value, ':');
  if (parts.size() != 2 && parts.size() != 3) {
    throw std::invalid_argument(Concat(name, " is '", value,
                                       "'; it must be a range: START:STOP such as 0:200, or in "
                                       "Python range(0, 200)"));
  }
  const int64_t first = ParseInt("the start of levels", parts[0], 0, INT64_MAX - 1);
  const int64_t stop = ParseInt("the stop of levels", parts[1], first + 1, INT64_MAX);
  const int64_t stride =
      parts.size() == 3 ? ParseInt("the step of levels", parts[2], 1, INT64_MAX) : 1;
  return {first, stride, (stop - first - 1) / stride + 1};
}

// Every option of a game, each with the code that reads it into `to`.
std::vector<Option> OptionTable(const Description& game, bool has_levels, EnvSettings& to) {
  std::vector<Option> table = {
      {{"obs", "planes", "the observation's format: planes, packed or rgb"},
       [&](Text name, Text value) {
         to.obs.kind = static_cast<ObsKind>(ParseChoice(name, value, {"planes", "packed", "rgb"}));
       }},
      {{"channels_last", "false", "(H, W, C) in place of (C, H, W)"},
       [&](Text name, Text value) {
         to.obs.channels_last = ParseChoice(name, value, {"false", "true", "False", "True"}) % 2;
       }},
      {{"dtype", "uint8", "uint8 or float32"},
       [&](Text name, Text value) {
         to.obs.floats = ParseChoice(name, value, {"uint8", "float32"});
       }},
      {{"view", "whole field", "an odd size from 3 to 31: only that square around the player"},
       [&](Text name, Text value) { to.obs.view = ParseView(name, value); }},
      {{"max_episode_steps", "none", "the step on which an episode is truncated"},
       [&](Text name, Text value) {
         to.max_episode_steps = ParseInt(name, value, 1, Status::kMaxSteps);
       }},
      {{"reward", "points", "the points scored in the step, or their sign"},
       [&](Text name, Text value) {
         to.sign_reward = ParseChoice(name, value, {"points", "sign"});
       }},
      {{"sticky_actions", "0", "the chance that the last action repeats"},
       [&](Text name, Text value) {
         to.sticky_actions = Probability(ParseReal(name, value, 0, 1));
       }},
      {{"lives", Concat(game.default_lives), Concat("lives at the start, 1 to ", kMaxLives)},
       [&](Text name, Text value) {
         to.lives = static_cast<int>(ParseInt(name, value, 1, kMaxLives));
       }},
      {{"start_stage", "1", Concat("the first stage, 1 to ", kMaxStartStage)},
       [&](Text name, Text value) {
         to.start_stage = static_cast<int>(ParseInt(name, value, 1, kMaxStartStage));
       }},
      {{"num_threads", "by batch size", "threads that step a batch; never changes a result"},
       [&](Text name, Text value) {
         to.num_threads = static_cast<int>(ParseInt(name, value, 1, kMaxThreads));
       }},
      {{"autoreset_mode", "NextStep", "when a batch resets a slot: NextStep, SameStep or Disabled"},
       [&](Text name, Text value) {
         to.autoreset =
             static_cast<Autoreset>(ParseChoice(name, value, {"NextStep", "SameStep", "Disabled"}));
       }},
  };
  if (has_levels) {
    table.push_back({{"layout", "built in", "the path of a level file"}, [&](Text, Text path) {
                       to.layout_text = ReadFile(path, kMaxLevelBytes);
                       to.layout_name = path;
                     }});
    table.push_back(
        {{"layout_text", "built in", "the text of a level file"}, [&](Text name, Text text) {
           to.layout_text = text;
           to.layout_name = name;
         }});
    table.push_back({{"levels", "none", "generated levels to draw from, such as 0:200"},
                     [&](Text name, Text value) { to.levels = ParseLevels(name, value); }});
  }
  for (const IntOption& option : game.options) {
    to.game[option.name] = option.fallback;
    table.push_back({{std::string(option.name), Concat(option.fallback),
                      Concat(option.meaning, ", ", option.min, " to ", option.max)},
                     [&](Text name, Text value) {
                       to.game[option.name] =
                           static_cast<int>(ParseInt(name, value, option.min, option.max));
                     }});
  }
  return table;
}

// These can be set to "none", which is their default.
bool MayBeNone(Text name) {
  return name == "view" || name == "max_episode_steps" || name == "num_threads" ||
         name == "layout" || name == "layout_text" || name == "levels";
}

void RefuseConflicts(const EnvSettings& settings) {
  const Options& options = settings.options;
  const ObsOptions& obs = settings.obs;
  if (obs.kind == ObsKind::kPacked && (obs.channels_last || obs.floats)) {
    throw std::invalid_argument(
        "obs=packed is always uint8 with channels first; channels_last and dtype need obs=planes "
        "or obs=rgb");
  }
  if (obs.kind == ObsKind::kRgb && obs.view != 0) {
    throw std::invalid_argument("view needs obs=planes or obs=packed, not obs=rgb");
  }
  if (options.count("layout") + options.count("layout_text") + options.count("levels") > 1) {
    throw std::invalid_argument("give only one of layout, layout_text and levels");
  }
}

}  // namespace

std::vector<OptionHelp> OptionsOf(const Description& game, bool has_levels) {
  EnvSettings unused;
  const std::vector<Option> table = OptionTable(game, has_levels, unused);
  return {table.begin(), table.end()};
}

Options PlayOptions(Options options) {
  for (const char* name :
       {"obs", "channels_last", "dtype", "view", "reward", "num_threads", "autoreset_mode"}) {
    options.erase(name);
  }
  return options;
}

Options ForWholeEpisodes(Options options) {
  if (!options.emplace("autoreset_mode", "Disabled").second) {
    throw std::invalid_argument("autoreset_mode does not apply here: episodes are played whole");
  }
  return options;
}

EnvSettings ReadSettings(const Description& game, bool has_levels, const Options& options) {
  EnvSettings settings{.lives = game.default_lives, .options = options};
  const std::vector<Option> table = OptionTable(game, has_levels, settings);
  for (const auto& given : options) {
    const auto option = std::find_if(
        table.begin(), table.end(), [&](const Option& known) { return known.name == given.first; });
    const bool left_out = given.second == "none" && MayBeNone(given.first);
    if (option == table.end() && !left_out) {
      throw std::invalid_argument(Concat(game.name, " has no option '", given.first,
                                         "'; its options are: ", ListOf(table)));
    }
    if (left_out) {
      settings.options.erase(given.first);
    } else {
      option->read(given.first, given.second);
    }
  }
  RefuseConflicts(settings);
  if (settings.options.erase("layout")) settings.options["layout_text"] = *settings.layout_text;
  return settings;
}

}  // namespace gridcade
