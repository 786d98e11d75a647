#include <iostream>
#include <set>

#include "agents/agent.h"
#include "agents/eval/agent_names.h"
#include "bindings/cli/command.h"
#include "bindings/cli/json.h"
#include "bindings/cli/table.h"
#include "envs/base/text.h"

namespace gridcade::cli {
namespace {

std::string ShapeOf(const Engine& engine) {
  const auto& shape = engine.obs_shape();
  return Concat(shape[0], " x ", shape[1], " x ", shape[2]);
}

std::vector<Named> ReportedEvents(const Description& game) {
  std::vector<Named> events = EventsOf(game);
  std::erase_if(events, [](const Named& event) { return event.name.empty(); });
  return events;
}

// Each channel, with the common planes that it is drawn in.
Json ChannelsAsJson(const Description& game) {
  Json list = NamedAsJson(ChannelsOf(game));
  for (size_t channel = 0; channel < list.size(); ++channel) {
    Json& roles = list[channel]["roles"] = Json::array();
    for (size_t role = 0; channel < game.channels.size() && role < kCommonChannels.size(); ++role) {
      if ((game.channels[channel].roles >> role) & 1) roles.push_back(kCommonChannels[role].name);
    }
  }
  return list;
}

Json GameAsJson(const Engine& engine) {
  const Description& game = engine.game();
  Json options = Json::array();
  for (const Option& option : OptionsOf(engine.entry())) {
    options.push_back({{"name", option.name},
                       {"type", NameOf(option.type)},
                       {"scope", NameOf(option.scope)},
                       {"default", option.fallback},
                       {"meaning", option.meaning}});
  }
  return {{"name", engine.entry().name},
          {"id", engine.entry().id()},
          {"summary", game.summary},
          {"rules_version", game.rules_version},
          {"shape", engine.obs_shape()},
          {"actions", NamedAsJson(engine.spaces().actions)},
          {"minimal_actions", NamedAsJson(game.useful_actions())},
          {"channels", ChannelsAsJson(game)},
          {"gauges", NamedAsJson(game.gauges)},
          {"events", NamedAsJson(ReportedEvents(game))},
          {"causes", NamedAsJson(game.causes)},
          {"object_kinds", NamedAsJson(game.object_kinds)},
          {"options", options}};
}

void PrintNumbered(std::string_view title, std::span<const Named> items) {
  Table table({Align::kRight, Align::kLeft, Align::kLeft}, "  ");
  for (size_t i = 0; i < items.size(); ++i) {
    table.Add({Concat(i), Concat(items[i].name), Concat(items[i].meaning)});
  }
  std::cout << '\n' << title << ":\n" << table;
}

void PrintInFull(const Engine& engine) {
  const Description& game = engine.game();
  std::cout << engine.entry().name << " (" << engine.entry().id() << "): " << game.summary << ".\n";
  if (const Task* task = engine.entry().task) {
    std::cout << "It is " << task->game << " with";
    for (const auto& [name, value] : task->options) std::cout << ' ' << name << '=' << value;
    std::cout << ".\n";
  }
  PrintNumbered("Actions", engine.spaces().actions);
  PrintNumbered(Concat("Channels (", ShapeOf(engine), ")"), ChannelsOf(game));
  if (!game.gauges.empty()) PrintNumbered("Gauges", game.gauges);
  if (!game.minimal_actions.empty()) PrintNumbered("Minimal actions", game.minimal_actions);
  std::cout << "\nEvents: " << ListOf(ReportedEvents(game)) << '\n';
  if (!game.causes.empty()) std::cout << "Causes of a lost life: " << ListOf(game.causes) << '\n';
  if (!game.object_kinds.empty()) std::cout << "Objects: " << ListOf(game.object_kinds) << '\n';
  Table table({Align::kLeft, Align::kLeft, Align::kLeft}, "  ");
  for (const Option& option : OptionsOf(engine.entry())) {
    table.Add({Concat(option.name), option.fallback, option.meaning});
  }
  std::cout << "\nOptions and their defaults:\n" << table << '\n';
}

void PrintInBrief(const Engine& engine) {
  const Description& game = engine.game();
  Table table({Align::kLeft, Align::kLeft}, "  ");
  table.Add({"shape", ShapeOf(engine)});
  table.Add({"channels", ListOf(ChannelsOf(game))});
  table.Add({"actions", ListOf(engine.spaces().actions)});
  table.Add({"options", ListOf(OptionsOf(engine.entry()))});
  std::cout << engine.entry().name << " (" << engine.entry().id() << "): " << game.summary << ".\n"
            << table << '\n';
}

void List(const Arguments& arguments) {
  std::vector<Named> known(kAgents.begin(), kAgents.end());
  known.insert(known.end(), {kFunctionAgent, kEpsilonSetting});
  if (arguments.Has("json")) {
    Json games = Json::array();
    for (const std::string& game : arguments.Games()) games.push_back(GameAsJson(Engine(game, 1)));
    return Print({{"games", games}, {"agents", NamedAsJson(known)}});
  }
  const bool brief = arguments.words.empty();
  for (const std::string& game : arguments.Games()) {
    (brief ? PrintInBrief : PrintInFull)(Engine(game, 1));
  }
  std::set<std::string_view> families;
  for (const GameTable* game : GamesAndTasks()) {
    const std::string_view family = FamilyOf(*game);
    if (!brief || family.empty() || !families.insert(family).second) continue;
    std::cout << family << " stands for: " << ListOf(GamesOfFamily(family)) << ".\n\n";
  }
  Table agents({Align::kLeft, Align::kLeft}, "  ");
  for (const Named& agent : known) agents.Add({Concat(agent.name), Concat(agent.meaning)});
  std::cout << "Agents:\n" << agents;
  if (brief) std::cout << "\n`gridcade list GAME` explains each channel, action and option.\n";
}

}  // namespace

Command ListCommand() {
  return {"list", "[GAME...]", "List the games, their options and the agents", {kJsonFlag}, List};
}

}  // namespace gridcade::cli
