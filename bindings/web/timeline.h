// One episode that can be shown at any step that it has reached. Its actions come from a person, an
// agent or a replay, and are always in the game's own numbering.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agents/agent.h"
#include "agents/joystick.h"
#include "agents/learn/policy_file.h"
#include "agents/replay.h"
#include "render/renderer.h"

namespace gridcade::web {

struct Setup {
  std::string game;
  Options options;
  uint64_t seed = 0;
  std::string agent;   // Empty if a person plays.
  std::string policy;  // The file that `trained` or `search` plays by, in any seat.
  // In a game of several players: whether `trained` has every seat but one, unless options differ.
  bool has_one_seat = false;

  // Adds the policy's file to an agent's name, if that agent plays by one.
  std::string SpecOf(const std::string& name) const;
  Options OptionsWithBots() const;
};

class Timeline {
 public:
  // An agent's episode has the step limit of an evaluation, unless it is given another.
  explicit Timeline(const Setup& setup);
  explicit Timeline(const Replay& replay);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  const Engine& engine() const { return engine_; }
  const Renderer& renderer() const { return renderer_; }
  int64_t step() const { return engine_.status(0).steps; }
  // The furthest step that has been played, or that the replay holds.
  int64_t length() const { return length_; }
  bool finished() const { return engine_.ended(0) || (is_replay_ && step() == length_); }
  // The first row's action that follows this step, if it is known.
  std::optional<Action> next_action() const;

  // Goes as near to the step as it can. An agent plays on to get there.
  void Seek(int64_t target);
  Joystick& joystick() { return joystick_; }
  // Takes the joystick's action, at the furthest step.
  void Play();

  // The policy's probability of each action at this step. Empty without a policy.
  std::vector<double> Probabilities() const;
  // The policy's value of each step, up to this one.
  std::span<const float> values() const;

  // Each of these lasts until its next call.
  std::span<const uint8_t> Observation();
  std::span<const uint8_t> DrawRgba(int frame);

  // The replay has all length() steps.
  Replay ToReplay() const;

 private:
  // A seek goes back to a snapshot, and plays at most this many steps again.
  static constexpr int64_t kStepsPerSnapshot = 256;

  Timeline(const Setup& setup, const Options& options);

  void Advance();
  // Does what is due on reaching a step: takes a snapshot, and has the agent decide.
  void Arrive();

  uint64_t seed_;
  bool is_replay_ = false;
  Engine engine_;
  Buffers buffers_{engine_, Buffers::Obs::kLeftOut};
  Renderer renderer_{engine_};
  Joystick joystick_{engine_.entry()};
  std::optional<Agent> agent_;
  learn::SharedPolicy policy_;
  std::vector<Action> actions_;  // Each step has one a row. An agent is a step ahead of length_.
  std::vector<Action> played_;   // Each step has one a player, as in a replay.
  learn::Memory memory_;
  std::vector<float> logits_;  // These two are the policy's, for each step that was reached.
  std::vector<float> values_;
  std::vector<std::string> snapshots_;
  int64_t length_ = 0;
  std::vector<uint8_t> observation_;
  std::vector<uint8_t> indices_;
  std::vector<uint8_t> rgba_;
};

}  // namespace gridcade::web
