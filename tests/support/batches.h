// Steps engines and keeps all that they write, for tests that run over every game.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "envs/base/text.h"
#include "envs/buffers.h"
#include "envs/engine.h"

namespace gridcade::testing {

// What one slot shows after a call.
struct Shown {
  std::string obs;
  float reward = 0;
  bool terminated = false;
  bool truncated = false;
  int64_t score = 0;
  int64_t lives = 0;
  int64_t stage = 0;

  friend bool operator==(const Shown&, const Shown&) = default;
};

struct Rig {
  Rig(std::string_view game, int num_envs, const Options& options = {})
      : engine(game, num_envs, options), buffers(engine) {}

  const Outputs& out() const { return buffers.outputs(); }
  void Reset(const Seeds& seeds) { engine.Reset({.seeds = seeds}, out()); }
  void Reset(uint64_t seed) { Reset(SeedsFrom(seed, engine.num_envs())); }
  void Step(std::span<const Action> actions) { engine.Step(actions, out()); }
  void Step(Action action) { Step(std::vector(engine.num_envs(), action)); }

  void Load(std::string_view snapshot, int slot = 0) {
    engine.Load({&snapshot, 1}, {&slot, 1});
    engine.Report(out());
  }

  std::string Obs(int slot = 0) const {
    return {reinterpret_cast<const char*>(out().obs) + slot * engine.obs_bytes(),
            engine.obs_bytes()};
  }
  Shown At(int slot = 0) const {
    return {Obs(slot),
            out().reward[slot],
            out().terminated[slot],
            out().truncated[slot],
            out().info.score[slot],
            out().info.lives[slot],
            out().info.stage[slot]};
  }

  Engine engine;
  Buffers buffers;
};

// Names the games of one player. Games of several have tests of their own.
inline std::vector<std::string> GameNames() {
  std::vector<std::string> names;
  for (const GameTable& game : AllGames()) {
    if (game.description.num_players() == 1) names.push_back(game.name);
  }
  return names;
}

class EveryGame : public ::testing::TestWithParam<std::string> {
 protected:
  static const std::string& name() { return GetParam(); }
  static const GameTable& entry() { return FindGame(name()); }
  static const Description& game() { return entry().description; }
};

#define GRIDCADE_FOR_EVERY_GAME(Suite)                                                        \
  INSTANTIATE_TEST_SUITE_P(Games, Suite, ::testing::ValuesIn(gridcade::testing::GameNames()), \
                           [](const auto& test) { return Folded(test.param); })

}  // namespace gridcade::testing
