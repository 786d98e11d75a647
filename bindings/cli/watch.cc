#include <algorithm>
#include <chrono>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "agents/eval/agent_names.h"
#include "agents/eval/runner.h"
#include "agents/replay.h"
#include "bindings/cli/command.h"
#include "bindings/cli/terminal.h"
#include "bindings/painter.h"
#include "envs/base/platform_system.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

#ifdef GRIDCADE_HAS_RENDERER

class ReplayPlayer final : public Player {
 public:
  explicit ReplayPlayer(std::vector<Action> actions) : actions_(std::move(actions)) {}

  void StartEpisode(int /*slot*/, uint64_t /*seed*/) override { next_ = 0; }
  void Act(std::span<Action> actions, const Poll& /*poll*/) override {
    for (Action& action : actions) action = actions_.at(next_++);
  }

 private:
  std::vector<Action> actions_;
  size_t next_ = 0;
};

struct EpisodeToWatch {
  ChosenAgent agent;
  uint64_t seed = 0;
  int64_t max_steps = INT64_MAX;
  bool plays_every_seat = false;
};

EpisodeToWatch EpisodeFor(const Arguments& arguments) {
  if (std::optional<Replay> replay = arguments.GivenReplay()) {
    const PlayerFactory make_player = [actions = replay->actions](Engine&) {
      return std::make_unique<ReplayPlayer>(actions);
    };
    for (const auto& [name, value] : arguments.GameOptions()) replay->options[name] = value;
    replay->options.try_emplace("max_episode_steps", "none");
    return {{replay->game, replay->options, make_player}, replay->seed, replay->steps(), true};
  }
  const std::optional<std::string> game = arguments.Game();
  std::optional<std::string> agent = arguments.One("agent");
  if (!agent) agent = DefaultAgent(RequireGame(game));
  return {arguments.Choose(*agent, game), arguments.Seed().value_or(0)};
}

// An episode that goes on only when it is told to.
class Playback {
 public:
  Playback(const EpisodeToWatch& episode, bool shows_obs)
      : max_steps_(episode.max_steps),
        shows_obs_(shows_obs),
        runner_({.game = episode.agent.game,
                 .options = episode.agent.options,
                 .episodes = 1,
                 .seed = episode.seed,
                 .make_painter = kPainterIfBuilt,
                 .plays_every_seat = episode.plays_every_seat},
                episode.agent.make_player, keeps_nothing_, Seeding::kAsGiven) {}

  bool finished() const { return runner_.done() || status().steps >= max_steps_; }
  const Status& status() const { return runner_.engine().status(0); }
  double steps_per_second() const { return renderer_.steps_per_second(); }

  std::string Frame() {
    const std::string game = renderer_.Ansi(0);
    return shows_obs_ ? SideBySide(game, runner_.engine().Text(0)) : game;
  }

  void Step() {
    if (!finished()) runner_.Step();
  }

 private:
  int64_t max_steps_;
  bool shows_obs_;
  Sink keeps_nothing_;
  Runner runner_;
  Renderer renderer_{runner_.engine()};
};

struct Controls {
  static constexpr double kSlowest = 0.125;
  static constexpr double kFastest = 64;

  double speed = 1;
  bool paused = false;
  bool quit = false;

  // Returns how many single steps the keys ask for.
  int Press(std::string_view keys) {
    constexpr std::string_view kEscape = "\x1b";
    constexpr std::string_view kRightArrow = "\x1b[C";
    if (keys.starts_with(kEscape)) keys = keys == kEscape ? "q" : keys == kRightArrow ? "n" : "";
    int steps = 0;
    for (const char key : keys) {
      if (key == 'q' || key == 'Q') quit = true;
      if (key == ' ') paused = !paused;
      if (key == '+' || key == '=') speed = std::min(speed * 2, kFastest);
      if (key == '-') speed = std::max(speed / 2, kSlowest);
      if (key == 'n' || key == '.') {
        paused = true;
        ++steps;
      }
    }
    return steps;
  }
};

// Keeps the last row for the keys, and says so if the terminal cuts the frame off.
std::string Fitted(const std::string& frame, const std::string& keys) {
  const TerminalSize size = SizeOfTerminal(Stream::kOutput);
  const std::vector<std::string_view> lines = Split(frame, '\n');
  TerminalSize needed = {0, static_cast<int>(lines.size()) + 1};
  std::string text;
  for (int row = 0; row < std::ssize(lines); ++row) {
    needed.columns = std::max(needed.columns, ColumnsOf(lines[row]));
    if (row < size.rows - 1) text += Concat(lines[row], '\n');
  }
  if (needed.columns <= size.columns && needed.rows <= size.rows) return text + keys;
  return Concat(text, "needs a terminal of ", needed.columns, " x ", needed.rows, "  ", keys);
}

void PlayOnScreen(Playback& playback, Controls controls) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kFrameTime{16};
  constexpr std::chrono::seconds kLastFrameTime{3};
  // After a stall, such as a slow connection's, play goes on without rushing to catch up.
  constexpr double kLongestFrameSeconds = 0.1;

  Screen screen;
  double steps_due = 0;
  Clock::time_point last_frame = Clock::now();
  Clock::time_point last_played = last_frame;
  while (!controls.quit && last_frame - last_played < kLastFrameTime) {
    screen.Show(Fitted(playback.Frame(), Concat("space pause  n step  +/- speed  q quit   step ",
                                                playback.status().steps, "  ", controls.speed, "x",
                                                controls.paused ? "  paused" : "")));
    steps_due += controls.Press(screen.ReadKeys(kFrameTime));
    const Clock::time_point now = Clock::now();
    const double seconds = std::chrono::duration<double>(now - last_frame).count();
    last_frame = now;
    if (controls.paused || !playback.finished()) last_played = now;
    if (!controls.paused) {
      steps_due +=
          std::min(seconds, kLongestFrameSeconds) * controls.speed * playback.steps_per_second();
    }
    const int steps = static_cast<int>(steps_due);
    steps_due -= steps;
    for (int step = 0; step < steps; ++step) playback.Step();
  }
}

void Watch(const Arguments& arguments) {
  const auto speed = arguments.Int("speed", 1, static_cast<int>(Controls::kFastest)).value_or(1);
  Playback playback(EpisodeFor(arguments), arguments.Has("show-obs"));
  if (IsTerminal(Stream::kOutput)) {
    PlayOnScreen(playback, {.speed = static_cast<double>(speed)});
  } else {
    // A pipe can't show motion, so it gets the last frame.
    while (!playback.finished()) playback.Step();
    std::cout << playback.Frame() << '\n';
  }
  const Status& status = playback.status();
  std::cout << "score " << status.score << " in " << status.steps << " steps, stage "
            << status.stage << '\n';
}

#else

void Watch(const Arguments& /*arguments*/) {
  throw std::runtime_error("watch needs the renderer, which this build leaves out");
}

#endif

}  // namespace

Command WatchCommand() {
  return {"watch",
          "GAME",
          "Watch an episode in the terminal",
          {kAgentFlag,
           kEpisodeSeedFlag,
           {"replay", "FILE", "Show this replay"},
           {"speed", "X", "Start at X times arcade speed"},
           {"show-obs", "", "Show what the agent sees beside the game, as text"},
           kSetFlag},
          Watch};
}

}  // namespace gridcade::cli
