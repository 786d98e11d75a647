// Turns a person's controls into actions, whose names list the controls that they hold:
// up_left_fire.
#pragma once

#include <string>
#include <vector>

#include "envs/core/game_table.h"

namespace gridcade {

class Joystick {
 public:
  explicit Joystick(const GameTable& game) : game_(game) {}

  void Change(const std::string& control, bool down);
  void ForgetTaps();
  // The game's own action, for a state that is not over.
  Action TakeAction(const void* state);

 private:
  bool Matters(const void* state, Action action) const;

  const GameTable& game_;
  std::vector<std::string> held_;
  std::vector<std::string> tapped_;  // A press between two steps is kept here, and not lost.
  // A maze's rules drop a turn that has no exit yet, so it is remembered for a few steps.
  Action turn_ = 0;
  int turn_steps_left_ = 0;
};

}  // namespace gridcade
