// The one loop that plays episodes. Evaluation, watching, recording and datasets differ only in
// what their sink keeps, and in how often they call Step.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "agents/evaluation.h"
#include "envs/buffers.h"

namespace gridcade {

// In a game of several players, all but `played` is of the first row.
struct Transition {
  Action action;
  float reward;
  bool terminated;
  bool truncated;
  std::span<const uint8_t> obs;    // After the step.
  std::span<const Action> played;  // The game's own action for each player, as in a replay.
};

// Episodes are numbered from 0 in the schedule's order, and several are in play at once. An
// observation is empty unless it is wanted, and lasts only for the call.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual bool wants_observations() const { return false; }
  virtual void Start(int64_t /*episode*/, std::span<const uint8_t> /*obs*/) {}
  virtual void Step(int64_t /*episode*/, const Transition& /*transition*/) {}
  virtual void End(int64_t /*episode*/, const Episode& /*result*/) {}
};

enum class Seeding {
  kByEpisode,  // Each episode gets its EpisodeSeed, as in an evaluation.
  kAsGiven,    // The schedule's one episode gets the schedule's seed itself.
};

// Hands each slot, or the rows of each match, the next episode as soon as it is free.
class Runner {
 public:
  // Starts the first episodes. The sink must outlive the runner.
  Runner(const Schedule& schedule, const PlayerFactory& make_player, Sink& sink,
         Seeding seeding = Seeding::kByEpisode);

  // A slot with no episode left keeps its last state.
  const Engine& engine() const { return engine_; }
  bool done() const { return finished_ == schedule_.episodes; }

  // One step of every episode in play.
  void Step(const Poll& poll = {});
  // Steps until it is done, or has taken `max_steps` steps.
  void Run(const Progress& progress = {}, int64_t max_steps = INT64_MAX);

 private:
  static constexpr int64_t kIdle = -1;

  void StartEpisodes();
  void Report(int slot);
  std::span<const uint8_t> ObsOf(int slot) const;

  Schedule schedule_;
  Seeding seeding_;
  Sink& sink_;
  Engine engine_;
  Buffers buffers_;
  std::unique_ptr<Player> player_;
  std::vector<Action> actions_;
  std::vector<int64_t> playing_;  // A match's first slot has its episode's number, or kIdle.
  ResetRequest resets_;
  int64_t started_ = 0;
  int64_t finished_ = 0;
};

}  // namespace gridcade
