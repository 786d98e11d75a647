#pragma once

#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include "envs/core/options.h"

namespace gridcade::cli {

using Json = nlohmann::ordered_json;

// A path need not be UTF-8, as JSON must be.
inline std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline void Print(const Json& json) { std::cout << Dump(json) << '\n'; }

// With numbers as numbers, so that Python takes the result as keyword arguments.
inline Json OptionsAsJson(const Options& options) {
  Json json = Json::object();
  for (const auto& [name, text] : options) {
    const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    json[name] = value.is_number() || value.is_boolean() ? value : Json(text);
  }
  return json;
}

}  // namespace gridcade::cli
