// Comes before the rules when nvcc compiles them.
//
// A GPU can use only the constants and functions that are marked for it. Rather than have every
// game mark its own, this makes `inline` mean that. The standard library and the host's own headers
// come first, so that they stay as they are. cmake/check_device_code.py finds what is still
// unmarked.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <climits>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "envs/base/text.h"

#define inline __device__
