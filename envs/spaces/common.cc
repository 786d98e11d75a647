#include "envs/spaces/common.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade {
namespace {

int Preference(unsigned keys) {
  return 2 * std::popcount(keys) + ((keys & (role::kExitUp | role::kExitDown)) != 0);
}

}  // namespace

ActionMap::ActionMap(const Description& game) {
  if (game.roles() == 0) {
    throw std::invalid_argument(
        Concat(game.name, " has no common spaces, since none of its planes has a role"));
  }
  common.push_back(0);
  for (const Named& action : game.actions.subspan(1)) {
    const auto same = std::ranges::find(kCommonActions, action.name, &Named::name);
    if (same == kCommonActions.end()) {
      throw std::invalid_argument(Concat(game.name, " has no common spaces, since its action ",
                                         action.name, " is not one of: ", ListOf(kCommonActions)));
    }
    common.push_back(static_cast<Action>(same - kCommonActions.begin()));
  }
  for (size_t held = 0; held < own.size(); ++held) {
    int best = 0;
    for (int action = 1; action < game.num_actions(); ++action) {
      const unsigned keys = KeysOf(game.actions[action]);
      if ((keys & ~KeysOf(kCommonActions[held])) != 0 || Preference(keys) <= best) continue;
      best = Preference(keys);
      own[held] = static_cast<Action>(action);
    }
  }
}

}  // namespace gridcade
