// gridcade watch
#include <algorithm>
#include <chrono>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "agents/evaluation.h"
#include "agents/replay.h"
#include "bindings/cli/command.h"
#include "bindings/cli/terminal.h"
#include "bindings/painter.h"
#include "envs/base/text.h"
#include "envs/buffers.h"

namespace gridcade::cli {
namespace {

#ifdef GRIDCADE_HAS_RENDERER

class ReplayPlayer final : public Player {
 public:
  explicit ReplayPlayer(std::vector<Action> actions) : actions_(std::move(actions)) {}

  void StartEpisode(int /*slot*/, uint64_t /*seed*/) override { next_ = 0; }
  void Act(std::span<Action> actions, const Poll& /*poll*/) override {
    actions[0] = actions_.at(next_++);
  }

 private:
  std::vector<Action> actions_;
  size_t next_ = 0;
};

struct Bill {
  Entrant entrant;
  uint64_t seed = 0;
  int64_t max_steps = INT64_MAX;
};

Bill BillFor(const Arguments& arguments) {
  if (arguments.words.size() > 1) throw std::invalid_argument("watch takes one game");
  std::optional<std::string> game;
  if (!arguments.words.empty()) game = arguments.Games().front();
  if (const auto path = arguments.One("replay")) {
    if (arguments.Has("agent") || arguments.Has("seed") || arguments.Has("set")) {
      throw std::invalid_argument("a replay has its own actions, seed and options");
    }
    const Replay replay = LoadReplay(*path);
    if (game && game != replay.game) {
      throw std::invalid_argument(Concat(*path, " is a replay of ", replay.game, ", not ", *game));
    }
    const PlayerFactory make_player = [actions = replay.actions](Engine&) {
      return std::make_unique<ReplayPlayer>(actions);
    };
    return {{replay.game, replay.options, make_player}, replay.seed, std::ssize(replay.actions)};
  }
  Entrant entrant = arguments.Enter(arguments.One("agent").value_or("expert"), game);
  entrant.options.try_emplace("max_episode_steps", Concat(kEvaluationStepLimit));
  return {std::move(entrant), arguments.Seed().value_or(0)};
}

class Showing {
 public:
  explicit Showing(const Bill& bill)
      : max_steps_(bill.max_steps),
        engine_(bill.entrant.game, 1, ForWholeEpisodes(bill.entrant.options), kPainterIfBuilt),
        player_(bill.entrant.make_player(engine_)) {
    engine_.Reset({.seeds = {bill.seed}});
    player_->StartEpisode(0, bill.seed);
  }

  bool finished() const { return engine_.ended(0) || status().steps >= max_steps_; }
  const Status& status() const { return engine_.status(0); }
  Renderer& renderer() { return renderer_; }

  void Step() {
    if (finished()) return;
    Action action = 0;
    player_->Act({&action, 1}, {});
    engine_.Step({&action, 1}, buffers_.outputs());
  }

 private:
  int64_t max_steps_;
  Engine engine_;
  std::unique_ptr<Player> player_;
  Buffers buffers_{engine_, Buffers::Obs::kLeftOut};
  Renderer renderer_{engine_};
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

void PlayOnScreen(Showing& showing, Controls controls) {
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
    screen.Show(
        Fitted(showing.renderer().Ansi(0),
               Concat("space pause  n step  +/- speed  q quit   step ", showing.status().steps,
                      "  ", controls.speed, "x", controls.paused ? "  paused" : "")));
    steps_due += controls.Press(screen.ReadKeys(kFrameTime));
    const Clock::time_point now = Clock::now();
    const double seconds = std::chrono::duration<double>(now - last_frame).count();
    last_frame = now;
    if (controls.paused || !showing.finished()) last_played = now;
    if (!controls.paused) {
      steps_due += std::min(seconds, kLongestFrameSeconds) * controls.speed *
                   showing.renderer().steps_per_second();
    }
    for (; steps_due >= 1; --steps_due) showing.Step();
  }
}

void Watch(const Arguments& arguments) {
  const auto speed = arguments.Int("speed", 1, static_cast<int>(Controls::kFastest)).value_or(1);
  Showing showing(BillFor(arguments));
  if (IsTerminal(Stream::kOutput)) {
    PlayOnScreen(showing, {.speed = static_cast<double>(speed)});
  } else {
    // A pipe can't show motion, so it gets the last frame.
    while (!showing.finished()) showing.Step();
    std::cout << showing.renderer().Ansi(0) << '\n';
  }
  const Status& status = showing.status();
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
          {{"agent", "AGENT", "A scripted agent or a checkpoint (default: expert)"},
           {"seed", "S", "The episode's seed (default: 0)"},
           {"replay", "FILE", "Show this replay"},
           {"speed", "X", "Start at X times arcade speed"},
           kSetFlag},
          Watch};
}

}  // namespace gridcade::cli
