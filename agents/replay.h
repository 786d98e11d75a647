// An episode as its seed and actions, which is enough to play it again exactly. docs/formats.md
// describes the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "agents/evaluation.h"
#include "envs/base/hash.h"
#include "envs/buffers.h"
#include "envs/engine.h"

namespace gridcade {

inline constexpr int kReplayFormatVersion = 2;
inline constexpr size_t kMaxReplaySteps = 1'000'000;
inline constexpr size_t kMaxReplayBytes = 2 << 20;

struct Replay {
  std::string game;
  Options options;  // Only PlayOptions, in canonical form, and without bots.
  uint64_t seed = 0;
  // Each step has one action for each player. They may stop before the episode ends.
  std::vector<Action> actions;
  int64_t score = 0;
  uint64_t hash = 0;

  int players() const { return FindGame(game).description.num_players(); }
  int64_t steps() const { return std::ssize(actions) / players(); }
};

// One episode, with a running hash of all that its player saw: planes, score, lives and stage.
class Playthrough {
 public:
  Playthrough(std::string_view game, const Options& options, uint64_t seed);

  // Takes one action for each row.
  void Step(std::span<const Action> actions);

  Engine& engine() { return engine_; }
  uint64_t hash() const { return hash_; }

 private:
  void HashWhatIsShown();

  Engine engine_;
  Buffers buffers_;
  uint64_t hash_ = kEmptyHash;
};

// Plays the actions to find the score and hash. Each step has one for each row that the options
// leave, and the replay gains those of any bots. Throws if they go on after the episode's end.
Replay MakeReplay(std::string_view game, const Options& options, uint64_t seed,
                  std::vector<Action> actions);

// Plays the schedule's game with its seed itself, for one episode or its first `max_steps`.
Replay RecordReplay(Schedule schedule, const PlayerFactory& make_player,
                    int64_t max_steps = INT64_MAX, const Progress& progress = {});

std::string FormatReplay(const Replay& replay);

// Reads a replay and verifies it by playing it. Throws std::invalid_argument with the cause.
Replay ParseReplay(std::string_view text);

// Throws BadFile for a file that ParseReplay would refuse, or that can't be read.
Replay LoadReplay(const std::string& path);

}  // namespace gridcade
