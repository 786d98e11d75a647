#pragma once

#include <iostream>
#include <string>

#include "agents/eval/json.h"
#include "envs/core/registry.h"

namespace gridcade::cli {

inline void Print(const Json& json) { std::cout << Dump(json) << '\n'; }

// Canonical options, with numbers as numbers, so that Python takes them as keyword arguments.
inline Json OptionsAsJson(const GameTable& game, const Options& options) {
  Json json = options;
  for (const Option& option : OptionsOf(game)) {
    const auto given = options.find(std::string(option.name));
    const bool is_text = option.type == OptionType::kChoice || option.type == OptionType::kNames ||
                         option.type == OptionType::kAgent || option.picks_level();
    if (given != options.end() && !is_text && given->second != "none" &&
        !HasChoices(given->second)) {
      json[given->first] = Json::parse(given->second);
    }
  }
  return json;
}

}  // namespace gridcade::cli
