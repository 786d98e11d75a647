// JSON as Gridcade writes it.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "envs/spaces/description.h"

namespace gridcade {

using Json = nlohmann::ordered_json;

// A seed is written as text if it is too large for JavaScript, which would round it.
inline Json SeedAsJson(uint64_t seed) {
  return seed < uint64_t{1} << 53 ? Json(seed) : Json(std::to_string(seed));
}

inline Json NamedAsJson(std::span<const Named> items) {
  Json list = Json::array();
  for (const Named& item : items) list.push_back({{"name", item.name}, {"meaning", item.meaning}});
  return list;
}

// JSON must be UTF-8, which a path, or a message that quotes a file, need not be.
inline std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gridcade
