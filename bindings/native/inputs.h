// Checks and converts what Python callers pass. Each function throws TypeError or ValueError,
// which names the value and what is allowed. An array or a tensor serves as a sequence, and where
// only a number will do, so does one that has a single element.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "envs/engine.h"

namespace gridcade::python {

namespace py = pybind11;

int64_t ReadInt(py::handle value, const std::string& what);

// Any non-negative integer. One beyond 64 bits is hashed.
uint64_t ReadSeed(py::handle seed, const std::string& what = "seed");

// None, one integer that stands for `count` seeds, or a sequence of `count` seeds or Nones.
Seeds ReadSeeds(py::handle given, int count);

// None, one integer for all, or a sequence of `count` integers or Nones.
ResetRequest::Values ReadValues(py::handle given, const std::string& what, int count);

// None, or `count` booleans.
std::vector<bool> ReadMask(py::handle mask, int count);

// None for all slots, one slot, or a sequence of them.
std::vector<int> ReadSlots(py::handle given, const std::string& what, const Engine& engine);

Action ReadAction(py::handle action, const Description& game);
void ReadActions(py::handle given, const Description& game, std::span<Action> actions);

// The memory of a caller's NumPy array or CPU tensor, never of a copy.
struct Buffer {
  const char* name;
  py::array array;
  py::handle tensor;  // Null for an array.

  template <class T>
  T* data() {
    return static_cast<T*>(array.mutable_data());
  }
};
Buffer ReadBuffer(py::handle given, const char* name, const py::dtype& dtype,
                  const std::vector<py::ssize_t>& shape);
void RefuseOverlap(std::span<const Buffer> buffers);
// Tells autograd, which then refuses a backward pass that needs what the tensors held before.
void MarkWritten(std::span<const Buffer> buffers);

}  // namespace gridcade::python
