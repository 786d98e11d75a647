// The sizes of a network. architecture.h makes its layers from them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gridcade::learn {

inline constexpr int kMaxWidth = 4096;
inline constexpr int kMaxLogits = 256;
inline constexpr int kMaxMemory = 1024;
inline constexpr int kMaxStack = 8;

struct NetworkShape {
  int num_features;
  std::vector<int> widths;  // The units of each layer before the head.
  int num_outputs;
  bool is_normalised = false;  // Whether layer normalisation comes before each ReLU.
  int memory = 0;              // The units of a recurrent layer beside the second one.
  int stack = 1;  // The observations that it reads. Each has rows of its own, the newest first.

  int num_rows() const { return stack * num_features; }
  // A network that remembers has an output for each action, and one more.
  int num_actions() const { return num_outputs - 1; }
  bool remembers() const { return memory > 0 || stack > 1; }
};

// Throws std::invalid_argument unless a layer can be this wide.
void CheckWidth(std::string_view name, int64_t width, int most = kMaxWidth);

}  // namespace gridcade::learn
