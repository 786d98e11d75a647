// JSON as Gridcade writes it.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

namespace gridcade {

using Json = nlohmann::ordered_json;

// As text if it is too large for JavaScript, which would round it to another seed.
inline Json SeedAsJson(uint64_t seed) {
  return seed < uint64_t{1} << 53 ? Json(seed) : Json(std::to_string(seed));
}

}  // namespace gridcade
