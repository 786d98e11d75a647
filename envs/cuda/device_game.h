// What one game needs on one GPU, whoever owns its states: its levels and its observer.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "envs/core/slots.h"
#include "envs/cuda/device.h"

namespace gridcade::cuda {

// An episode's choices, with their lists and their levels on the GPU.
class DeviceTask {
 public:
  // It shares the levels of `others` where they are the same.
  DeviceTask(const Description& game, const EnvSettings& settings,
             std::map<std::string, std::weak_ptr<DeviceMemory>>& others);

  const Task& task() const { return task_; }
  bool needs_generator() const { return task_.rules.levels.At(0) != kNoLevel && !table_; }

 private:
  Task task_;
  std::vector<DeviceMemory> lists_;
  DeviceMemory built_in_;
  std::shared_ptr<DeviceMemory> table_;
};

class DeviceObserver {
 public:
  // Throws std::invalid_argument for obs=rgb.
  DeviceObserver(const Observer& observer, const ObsOptions& options);

  // Writes those of the slots that are `chosen`, as in BatchLaunch.
  void Write(const Run& run, Strided<void> states, Strided<RowKeys> rows, uint8_t* out,
             Stream stream, std::array<const bool*, 2> chosen = {}) const;

 private:
  Kernel kernel_;
  DeviceMemory bit_of_cell_;
  ObserveLaunch launch_{};
};

}  // namespace gridcade::cuda
