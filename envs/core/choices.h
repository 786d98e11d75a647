// Reads what an option that goes by episode is given: a number, a range or a list.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "envs/core/options.h"

namespace gridcade {

struct TypedChoices {
  std::string text;  // Canonical.
  Choices choices;
  std::shared_ptr<const std::vector<int64_t>> list;  // What `choices` points to.
};

// Throws std::invalid_argument, which names the option and the value that is wrong.
TypedChoices ReadChoices(const Option& option, std::string_view text);

}  // namespace gridcade
