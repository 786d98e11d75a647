// Steps an engine's slots on a GPU. They stay there until the engine is needed for anything else.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "envs/engine.h"

namespace gridcade::cuda {

// Arrays are in the GPU's memory, and `stream` is a cudaStream_t. A call returns once its work is
// queued there. Like the engine, it changes nothing if it throws.
class CudaBatch {
 public:
  struct Actions {
    const void* data;
    int bytes;                                  // Of one: an integer of any size and sign.
    std::function<std::string(int slot)> text;  // For the error, if one is bad.
  };

  // The engine must outlive it.
  CudaBatch(Engine& engine, int device);
  CudaBatch(const CudaBatch&) = delete;
  CudaBatch& operator=(const CudaBatch&) = delete;
  ~CudaBatch();

  // Brings the engine up to date. Call it before any use of the engine that reads or changes slots.
  void HandToEngine();

  // It waits for the work that the stream already has, and for the actions to be checked.
  void Step(const Actions& actions, const Outputs& out, void* stream);
  // A reset with no seeds and no picks, of the slots in `mask` or, if that is null, of all.
  void Reset(const bool* mask, const Outputs& out, void* stream);
  void Report(const Outputs& out, void* stream);

 private:
  class Part;
  struct Watch;

  void TakeFromEngine(void* stream);

  Engine& engine_;
  int device_;
  std::unique_ptr<Watch> watch_;
  std::vector<std::unique_ptr<Part>> parts_;  // By game.
  bool on_gpu_ = false;
  void* last_stream_ = nullptr;
};

}  // namespace gridcade::cuda
