#pragma once

#include <functional>

namespace gridcade {

// Called often during long work, on the thread that started it. It stops the work by throwing.
using Poll = std::function<void()>;

}  // namespace gridcade
