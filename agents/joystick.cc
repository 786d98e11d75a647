#include "agents/joystick.h"

#include <algorithm>
#include <utility>

#include "envs/base/memory.h"
#include "envs/base/text.h"

namespace gridcade {

void Joystick::Change(const std::string& control, bool down) {
  constexpr int kTurnSteps = 3;  // A turn may be pressed two cells early.
  std::erase(held_, control);
  if (!down) return;
  held_.push_back(control);
  std::erase(tapped_, control);
  tapped_.push_back(control);
  const std::span<const Named> actions = game_.description.actions;
  const auto turn = std::ranges::find(actions, control, &Named::name);
  if (turn == actions.end() || (game_.description.roles() & role::kExits) == 0) return;
  turn_ = static_cast<Action>(turn - actions.begin());
  turn_steps_left_ = kTurnSteps;
}

void Joystick::ForgetTaps() {
  tapped_.clear();
  turn_steps_left_ = 0;
}

Action Joystick::TakeAction(const void* state) {
  std::vector<std::string> pressed = std::exchange(tapped_, {});
  pressed.insert(pressed.begin(), held_.begin(), held_.end());
  if (turn_steps_left_ > 0) {
    --turn_steps_left_;
    if (Matters(state, turn_)) {
      ForgetTaps();
      return turn_;
    }
  }
  // The action that uses the latest control pressed, then the one before, and so on.
  std::vector<int> weights;
  for (const Named& action : game_.description.actions) {
    const auto useful = game_.description.useful_actions();
    int& weight =
        weights.emplace_back(std::ranges::count(useful, action.name, &Named::name) > 0 ? 0 : -1);
    for (const std::string_view control : Split(action.name, '_')) {
      const auto order = pressed.rend() - std::find(pressed.rbegin(), pressed.rend(), control);
      weight = order == 0 || weight < 0 ? -1 : weight + (1 << order);
    }
  }
  return static_cast<Action>(std::ranges::max_element(weights) - weights.begin());
}

// Whether the next planes would differ from those after action 0.
bool Joystick::Matters(const void* state, Action action) const {
  const auto planes_after = [&](Action tried) {
    const Block clone = CopyOfBlock(state, game_.layout.state_bytes);
    game_.advance(clone.get(), tried);
    return game_.PlanesOf(clone.get());
  };
  const BitPlanes with = planes_after(action);
  const BitPlanes without = planes_after(0);
  for (int channel = 0; channel < game_.description.num_own_channels(); ++channel) {
    if (!std::ranges::equal(with.plane(channel), without.plane(channel))) return true;
  }
  return false;
}

}  // namespace gridcade
