// Every game in every format, beside a plain fill of the same bytes; and the agents' decisions.
// One thread steps 1,024 environments, resets included. `each` is the time for one of them.
#include <benchmark/benchmark.h>

#include <cstring>

#include "agents/agent.h"
#include "bindings/painter.h"
#include "envs/base/text.h"
#include "envs/buffers.h"
#include "envs/random_actions.h"

namespace gridcade {
namespace {

constexpr int kEnvs = 1024;
constexpr int kWarmUpSteps = 200;  // Lets the episodes drift out of step.

struct Case {
  Case(const std::string& game, const Options& options, int num_envs = kEnvs)
      : engine(game, num_envs, Overridden(options, {{"num_threads", "1"}}), kPainterIfBuilt),
        buffers(engine) {
    engine.Reset({.seeds = SeedsFrom(0, num_envs)}, buffers.outputs());
  }

  void Report(benchmark::State& state) const {
    using benchmark::Counter;
    state.counters["each"] = {static_cast<double>(engine.num_envs()),
                              Counter::kIsIterationInvariantRate | Counter::kInvert};
    state.counters["bytes"] = static_cast<double>(engine.obs_bytes());
  }

  Engine engine;
  Buffers buffers;
};

void Step(benchmark::State& state, const std::string& game, const Options& options) {
  Case batch(game, options);
  RandomActions actions(batch.engine.game(), kEnvs);
  Outputs unseen = batch.buffers.outputs();
  unseen.obs = nullptr;
  for (int step = 0; step < kWarmUpSteps; ++step) batch.engine.Step(actions.Next(), unseen);
  while (state.KeepRunning()) batch.engine.Step(actions.Next(), batch.buffers.outputs());
  batch.Report(state);
}

void Fill(benchmark::State& state, const std::string& game, const Options& options) {
  const Case batch(game, options);
  while (state.KeepRunning()) {
    std::memset(batch.buffers.outputs().obs, 1, kEnvs * batch.engine.obs_bytes());
    benchmark::ClobberMemory();
  }
  batch.Report(state);
}

// An agent's decisions over the first steps of its own episodes. The steps are timed too.
void Decide(benchmark::State& state, const std::string& game, const std::string& spec) {
  constexpr int kPlayers = 16;
  Case batch(game, {{"obs", "packed"}}, kPlayers);
  Agent agent(spec, batch.engine, 0);
  std::vector<Action> actions(kPlayers);
  while (state.KeepRunning()) {
    agent.Act(actions);
    batch.engine.Step(actions, batch.buffers.outputs());
  }
  batch.Report(state);
}

void RegisterCases(const GameTable& entry) {
  const std::string game(entry.description.name);
  std::vector<std::pair<std::string, Options>> formats = {
      {"packed", {{"obs", "packed"}}},
      {"planes", {}},
      {"channels_last", {{"channels_last", "true"}}},
      {"float32", {{"dtype", "float32"}}},
      {"packed_view15", {{"obs", "packed"}, {"view", "15"}}},
      {"planes_view15", {{"view", "15"}}}};
#ifdef GRIDCADE_HAS_RENDERER
  formats.push_back({"rgb", {{"obs", "rgb"}}});
#endif
  for (const auto& [format, options] : formats) {
    benchmark::RegisterBenchmark(Concat(game, '/', format, "/step").c_str(), Step, game, options);
    benchmark::RegisterBenchmark(Concat(game, '/', format, "/fill").c_str(), Fill, game, options);
  }
  for (const char* levels : {"0:1000", "0:4000000000"}) {
    if (!entry.has_levels()) break;
    benchmark::RegisterBenchmark(Concat(game, "/packed_levels=", levels, "/step").c_str(), Step,
                                 game, Options{{"obs", "packed"}, {"levels", levels}});
  }
  // The expert gets long enough to play whole episodes, late stages included.
  for (const auto& [spec, steps] : {std::pair{"expert", 6000}, {"planner", 600}}) {
    benchmark::RegisterBenchmark(Concat(game, '/', spec, "/decide").c_str(), Decide, game,
                                 std::string(spec))
        ->Iterations(steps);
  }
}

}  // namespace
}  // namespace gridcade

int main(int argc, char** argv) {
  gridcade::OfferBots();
  for (const gridcade::GameTable& game : gridcade::AllGames()) gridcade::RegisterCases(game);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
