// gridcade record, play and train. Their arguments are read here, and their work is done in Python.
#include <stdexcept>

#include "bindings/cli/command.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

template <class T>
Value IfGiven(const std::optional<T>& value) {
  return value ? Value(*value) : Value();
}

void HandOver(const Arguments& arguments, const std::string& command, Values values) {
  values["game"] = IfGiven(arguments.Game());
  values["output"] = IfGiven(arguments.One("output"));
  values["seed"] = IfGiven(arguments.Seed());
  values["options"] = arguments.GameOptions();
  values["as_json"] = arguments.Has("json");
  arguments.python->run_command(command, values);
}

void RequireOutput(const Arguments& arguments, const std::string& what) {
  if (!arguments.Has("output")) throw std::invalid_argument("name " + what + " with -o");
}

void Record(const Arguments& arguments) {
  RequireOutput(arguments, "the file to write");
  arguments.GivenReplay();
  HandOver(arguments, "record",
           {{"agent", IfGiven(arguments.One("agent"))},
            {"replay", IfGiven(arguments.One("replay"))},
            {"steps", IfGiven(arguments.Int("steps", 0, INT64_MAX))},
            {"show_obs", arguments.Has("show-obs")}});
}

void Play(const Arguments& arguments) {
  RequireGame(arguments.Game());
  HandOver(arguments, "play", {});
}

void Train(const Arguments& arguments) {
  constexpr double kMostMinutes = 1e6;
  RequireGame(arguments.Game());
  RequireOutput(arguments, "the run's folder");
  HandOver(arguments, "train",
           {{"minutes", IfGiven(arguments.Real("minutes", 0, kMostMinutes))},
            {"steps", IfGiven(arguments.Int("steps", 1, INT64_MAX))},
            {"settings", arguments.Pairs("param")},
            {"learner", IfGiven(arguments.One("learner"))},
            {"device", arguments.One("device").value_or("cpu")},
            {"resume", arguments.Has("resume")}});
}

}  // namespace

Command RecordCommand() {
  return {"record",
          "[GAME] -o FILE",
          "Save an episode as a GIF, MP4, PNG or replay",
          {{"output", "FILE", "It ends in .gif, .png, .mp4 or .replay", 'o'},
           kAgentFlag,
           kEpisodeSeedFlag,
           {"replay", "FILE", "Draw this replay"},
           {"steps", "N", "Stop after this many (default: 200 for a GIF, 100 for a PNG, else all)"},
           {"show-obs", "", "Draw the planes beside the game"},
           kSetFlag,
           kJsonFlag},
          Record,
          /*needs_python=*/true};
}

Command PlayCommand() {
  return {"play",
          "GAME",
          "Play in a window: arrows, space fires, B bombs, P pauses, S restarts, Esc leaves",
          {{"output", "FILE", "Keep the best try as a .replay", 'o'},
           {"seed", "S", "Every try's seed (default: a new one each time)"},
           kSetFlag,
           kJsonFlag},
          Play,
          /*needs_python=*/true};
}

Command TrainCommand() {
  return {"train",
          "GAME -o DIR",
          "Train an agent with PPO",
          {{"output", "DIR", "The run's folder", 'o'},
           {"minutes", "M", "Train this long (default: 3)"},
           {"steps", "N", "Train for this many steps instead, reproducibly"},
           {"seed", "S", "The run's seed (default: 0)"},
           {"param", "NAME=VALUE", "A setting, such as learning_rate=1e-3; may be repeated"},
           {"learner", "NAME", "native or torch (default: native where it can be used)"},
           {"device", "NAME", "A PyTorch device (default: cpu)"},
           {"resume", "", "Go on with the run in DIR"},
           {"threads", "T", "Threads to use; never changes a result (default: every CPU)"},
           kSetFlag,
           kJsonFlag},
          Train,
          /*needs_python=*/true};
}

}  // namespace gridcade::cli
