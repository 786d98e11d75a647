// The files in agents/learn/policies, which cmake/embed_policies.cmake builds into the library.
#pragma once

#include <string_view>

namespace gridcade::learn {

// Takes a name such as "pacman-v0". Empty if there is no such file.
std::string_view ShippedFile(std::string_view name);

}  // namespace gridcade::learn
