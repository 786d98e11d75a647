#include <chrono>
#include <iostream>
#include <stdexcept>

#include "bindings/cli/command.h"
#include "bindings/cli/json.h"
#include "bindings/cli/table.h"
#include "bindings/painter.h"
#include "envs/base/text.h"
#include "envs/buffers.h"
#include "envs/random_actions.h"

namespace gridcade::cli {
namespace {

// Random actions, with observations written and resets included.
double StepsPerSecond(Engine& engine, double seconds) {
  using Clock = std::chrono::steady_clock;
  const Buffers buffers(engine);
  RandomActions actions(engine.spaces(), engine.num_envs());
  engine.Reset({.seeds = SeedsFrom(0, engine.num_envs())}, buffers.outputs());
  const auto run_for = [&](double duration) {
    // Enough steps between two looks at the clock that looking costs nothing.
    const int batches = 1 + 1024 / engine.num_envs();
    const Clock::time_point start = Clock::now();
    double steps = 0;
    double elapsed = 0;
    for (; elapsed < duration; steps += batches * engine.num_envs()) {
      for (int i = 0; i < batches; ++i) engine.Step(actions.Next(), buffers.outputs());
      elapsed = std::chrono::duration<double>(Clock::now() - start).count();
    }
    return steps / elapsed;
  };
  run_for(seconds / 4);  // Lets the episodes drift out of step, as they are in training.
  return run_for(seconds);
}

void Bench(const Arguments& arguments) {
  const int64_t num_envs = arguments.Int("num-envs", 1, kMaxEnvs).value_or(1024);
  const double seconds = arguments.Real("seconds", 0.001, 3600).value_or(1);
  const Options options = arguments.GameOptions();
  const std::vector<std::string> games = arguments.Games();
  for (const std::string& game : games) {
    if (Engine(game, 1, options, kPainterIfBuilt).settings().autoreset == Autoreset::kDisabled) {
      throw std::invalid_argument("bench includes resets, so autoreset_mode can't be Disabled");
    }
  }

  Json results = Json::array();
  Table table({Align::kLeft, Align::kLeft, Align::kRight, Align::kRight, Align::kRight,
               Align::kRight, Align::kRight});
  table.Add({"game", "obs", "bytes", "envs", "threads", "steps/s", "ns/step"});
  for (const std::string& game : games) {
    Engine engine(game, num_envs, options, kPainterIfBuilt);
    const Options& played = engine.settings().options;
    const std::string obs = played.contains("obs") ? played.at("obs") : "planes";
    const double rate = StepsPerSecond(engine, seconds);
    table.Add({game, obs, Fixed(static_cast<double>(engine.obs_bytes()), 0),
               Fixed(engine.num_envs(), 0), Concat(engine.num_threads()), Fixed(rate, 0),
               Fixed(1e9 / rate, 1)});
    results.push_back({{"game", game},
                       {"obs", obs},
                       {"obs_bytes", engine.obs_bytes()},
                       {"num_envs", num_envs},
                       {"threads", engine.num_threads()},
                       {"steps_per_second", rate},
                       {"ns_per_step", 1e9 / rate}});
  }
  if (arguments.Has("json")) return Print({{"results", results}});
  std::cout << table;
}

}  // namespace

Command BenchCommand() {
  return {"bench",
          "[GAME...]",
          "Measure steps per second, with random actions",
          {{"num-envs", "N", "Environments in the batch (default: 1024)"},
           kThreadsFlag,
           {"obs", "FORMAT", "planes, packed, rgb, sparse or objects (default: planes)"},
           {"seconds", "S", "How long to measure each game (default: 1)"},
           kSetFlag,
           kJsonFlag},
          Bench};
}

}  // namespace gridcade::cli
