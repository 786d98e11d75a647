// Checks what a reset asks for, and sorts it by slot.
#pragma once

#include <optional>
#include <vector>

#include "envs/engine.h"

namespace gridcade {

class RequestedPicks {
 public:
  // Throws std::invalid_argument. The request must outlive it.
  RequestedPicks(const ResetRequest& request, const Engine& engine);

  // Empty if the slot is given nothing.
  std::optional<Picks> For(int slot) const;

 private:
  struct Column {
    std::vector<std::optional<Option>> by_game;
    const ResetRequest::Values& values;
  };

  const ResetRequest::Values& level_ids_;
  std::vector<Column> columns_;
};

}  // namespace gridcade
