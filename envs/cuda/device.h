// CUDA's runtime behind a few plain names. Whatever fails throws std::runtime_error.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "envs/cuda/launch.h"

namespace gridcade::cuda {

using Stream = void*;  // A cudaStream_t.

int DeviceOf(const void* memory);

// Makes a GPU the calling thread's current one while it exists. The rest of this file uses that.
class OnDevice {
 public:
  explicit OnDevice(int device);
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice();

 private:
  int callers_ = 0;
};

// Waits for all the GPU's work.
void Synchronize();

class DeviceMemory {
 public:
  DeviceMemory() = default;
  template <class T, size_t Extent>
  explicit DeviceMemory(std::span<T, Extent> items) {
    Upload(std::as_bytes(items));
  }

  // Both return when the copy is complete. No kernel may be using the memory.
  void Upload(std::span<const std::byte> bytes);
  void Download(std::span<std::byte> bytes) const;

  template <class T = void>
  T* get() const {
    return static_cast<T*>(memory_.get());
  }

 private:
  struct Free {
    void operator()(void* memory) const;
  };

  std::unique_ptr<void, Free> memory_;
  size_t bytes_ = 0;
};

// Lets the host learn what a check found while the kernels after it already run.
class FaultWatch {
 public:
  FaultWatch();

  FaultRecord record() const { return {first_.get<uint64_t>(), raised_.get()}; }
  // Call it after launching the check, and Await after launching the rest.
  void MarkChecked(Stream stream);
  pure::Fault Await();

 private:
  void Lower();

  DeviceMemory first_;
  std::shared_ptr<int> raised_;
  std::shared_ptr<void> checked_;
};

class Kernel {
 public:
  Kernel(std::string_view game, const char* name);

  template <class Arguments>
  void Launch(Arguments& arguments, Stream stream, int slots_per_block = kBlockThreads,
              int threads = kBlockThreads, int shared_bytes = 0) const {
    const int blocks = (arguments.run.count + slots_per_block - 1) / slots_per_block;
    if (blocks > 0) Start(&arguments, blocks, threads, shared_bytes, stream);
  }

 private:
  void Start(void* arguments, int blocks, int threads, int shared_bytes, Stream stream) const;

  void* handle_ = nullptr;
};

// The build embeds each game's compiled kernels. Null for a game that it left out.
const void* ImageOf(std::string_view game);

}  // namespace gridcade::cuda
