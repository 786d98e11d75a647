// Bad input is a std::invalid_argument. These are the cases that callers tell apart from it.
#pragma once

#include <stdexcept>

namespace gridcade {

// A file can't be read, or what it holds is wrong.
struct BadFile : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// The call would be right after a reset.
struct ResetNeeded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gridcade
