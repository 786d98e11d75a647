#include "envs/cuda/device.h"

#include <cuda_runtime_api.h>

#include <map>
#include <mutex>
#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade::cuda {
namespace {

void Check(cudaError_t result) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  const char* advice = result == cudaErrorNoKernelImageForDevice
                           ? "; build Gridcade with this GPU's GRIDCADE_CUDA_ARCH"
                           : "";
  throw std::runtime_error(Concat("CUDA: ", cudaGetErrorString(result), advice));
}

cudaLibrary_t LibraryOf(std::string_view game) {
  static std::mutex mutex;
  static std::map<const void*, cudaLibrary_t> libraries;
  const void* image = ImageOf(game);
  if (!image) throw std::invalid_argument(Concat("this build has no GPU code for ", game));
  const std::lock_guard lock(mutex);
  cudaLibrary_t& library = libraries[image];
  if (!library)
    Check(cudaLibraryLoadData(&library, image, nullptr, nullptr, 0, nullptr, nullptr, 0));
  return library;
}

}  // namespace

int DeviceOf(const void* memory) {
  cudaPointerAttributes attributes;
  Check(cudaPointerGetAttributes(&attributes, memory));
  return attributes.device;
}

OnDevice::OnDevice(int device) {
  Check(cudaGetDevice(&callers_));
  if (device == callers_) {
    callers_ = -1;
  } else {
    Check(cudaSetDevice(device));
  }
}

OnDevice::~OnDevice() {
  if (callers_ >= 0) cudaSetDevice(callers_);
}

void Synchronize() { Check(cudaDeviceSynchronize()); }

void DeviceMemory::Upload(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  if (bytes.size() > bytes_) {
    void* memory = nullptr;
    Check(cudaMalloc(&memory, bytes.size()));
    memory_.reset(memory);
    bytes_ = bytes.size();
  }
  Check(cudaMemcpy(get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
  // From ordinary memory, the copy may still be under way when that returns.
  Check(cudaStreamSynchronize(nullptr));
}

void DeviceMemory::Download(std::span<std::byte> bytes) const {
  if (!bytes.empty()) Check(cudaMemcpy(bytes.data(), get(), bytes.size(), cudaMemcpyDeviceToHost));
}

void DeviceMemory::Free::operator()(void* memory) const { cudaFree(memory); }

FaultWatch::FaultWatch() {
  void* raised = nullptr;
  Check(cudaHostAlloc(&raised, sizeof(int), cudaHostAllocMapped));
  raised_.reset(static_cast<int*>(raised), cudaFreeHost);
  cudaEvent_t checked = nullptr;
  Check(cudaEventCreateWithFlags(&checked, cudaEventDisableTiming));
  checked_.reset(checked, cudaEventDestroy);
  Lower();
}

void FaultWatch::MarkChecked(Stream stream) {
  Check(
      cudaEventRecord(static_cast<cudaEvent_t>(checked_.get()), static_cast<cudaStream_t>(stream)));
}

pure::Fault FaultWatch::Await() {
  Check(cudaEventSynchronize(static_cast<cudaEvent_t>(checked_.get())));
  pure::Fault fault;
  if (*raised_ == 0) return fault;
  Synchronize();
  first_.Download(std::as_writable_bytes(std::span(&fault.bits, 1)));
  Lower();
  return fault;
}

void FaultWatch::Lower() {
  first_.Upload(std::as_bytes(std::span(&pure::Fault::kNone, 1)));
  *raised_ = 0;
}

Kernel::Kernel(std::string_view game, const char* name) {
  cudaKernel_t kernel = nullptr;
  Check(cudaLibraryGetKernel(&kernel, LibraryOf(game), name));
  handle_ = kernel;
}

void Kernel::Start(void* arguments, int blocks, int threads, int shared_bytes,
                   Stream stream) const {
  Check(cudaLaunchKernel(handle_, dim3(blocks), dim3(threads), &arguments, shared_bytes,
                         static_cast<cudaStream_t>(stream)));
}

}  // namespace gridcade::cuda
