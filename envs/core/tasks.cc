#include "envs/core/tasks.h"

#include <algorithm>
#include <vector>

#include "envs/base/text.h"
#include "envs/core/registry.h"

namespace gridcade {
namespace {

struct MinAtarGame {
  std::string_view name;
  std::string_view title;
  std::string_view gymnax_step_limit = "1000";
};

constexpr MinAtarGame kMinAtarGames[] = {{"asterix", "Asterix"},
                                         {"breakout", "Breakout"},
                                         {"freeway", "Freeway", "2500"},
                                         {"seaquest", "Seaquest"},
                                         {"space_invaders", "SpaceInvaders"}};

std::vector<Task> ListTasks() {
  // clang-format off
  std::vector<Task> tasks = {
    {"breakout_no_course", "BreakoutNoCourse", "memory", "breakout", 0, {{"hide", "course"}}},
    {"breakout_flicker", "BreakoutFlicker", "memory", "breakout", 0, {{"flicker", "0.25"}}},
    {"minatar_breakout_no_trail", "MinAtarBreakoutNoTrail", "memory",
     "minatar_breakout", 0, {{"hide", "trail"}}},
    {"minatar_freeway_flicker", "MinAtarFreewayFlicker", "memory",
     "minatar_freeway", 0, {{"flicker", "0.9"}}},
    {"minatar_space_invaders_flicker", "MinAtarSpaceInvadersFlicker", "memory",
     "minatar_space_invaders", 0, {{"flicker", "0.25"}}},
  };
  for (const MinAtarGame& one : kMinAtarGames) {
    const std::string game = Concat("minatar_", one.name);
    const std::string title = Concat("MinAtar", one.title);
    tasks.push_back({game + "_minimal", title + "Minimal", "minatar-minimal", game, 0,
                     {{"minimal_actions", "true"}}});
    tasks.push_back({game + "_gymnax", title + "Gymnax", "minatar-gymnax", game, 0,
                     {{"minimal_actions", "true"}, {"sticky_actions", "0"},
                      {"max_episode_steps", std::string(one.gymnax_step_limit)}}});
  }
  // clang-format on
  return tasks;
}

// This list and the tables are never freed, since threads may outlast the statics.
const std::vector<Task>& Tasks() {
  static const std::vector<Task>& tasks = *new std::vector(ListTasks());
  return tasks;
}

}  // namespace

std::span<const GameTable> AllTasks() {
  static const std::vector<GameTable>& tables = *[] {
    auto* const all = new std::vector<GameTable>();
    for (const Task& task : Tasks()) {
      const GameTable* game =
          Registry<GameTable>::Get().Find({.name = task.game, .rules_version = task.rules_version});
      if (!game) continue;
      GameTable& table = all->emplace_back(*game);
      table.name = task.name;
      table.task = &task;
    }
    return all;
  }();
  return tables;
}

std::string WithoutPublishedId(std::string_view typed) {
  for (const MinAtarGame& one : kMinAtarGames) {
    const std::string game = Folded(one.name);
    if (typed == "minatar/" + game + "v0") return "minatar" + game + "v0";
    if (typed == "minatar/" + game + "v1") return "minatar" + game + "minimalv0";
    if (typed == game + "minatar" || typed == game + "minatarv0") {
      return "minatar" + game + "gymnaxv0";
    }
  }
  return std::string(typed);
}

bool IsTaskName(std::string_view typed) {
  return WithoutPublishedId(typed) != typed || std::ranges::any_of(Tasks(), [&](const Task& task) {
           return typed == Folded(task.name) || typed == Folded(task.family);
         });
}

}  // namespace gridcade
