// The vector loops behind Expander, and the tables that steer them.
#pragma once

#include <cstdint>

namespace gridcade {

inline constexpr int kMaxVectorBytes = 64;
inline constexpr int kLaneBytes = 16;
inline constexpr uint8_t kNoByte = 0x80;

// How to make one vector of cells from 16 bytes of bits: cell i is `bit[i]` of `byte[i]`.
struct alignas(kMaxVectorBytes) CellPattern {
  uint8_t byte[kMaxVectorBytes];
  uint8_t bit[kMaxVectorBytes];
  uint8_t second_byte[kMaxVectorBytes];  // Channels last: of channels 16 and up.
  int source;                            // Channels first: where the 16 bytes start.
};

// Channels last: eight cells in a row. Their bits, a byte for each channel, are at `from` in the
// transposed observation, and their cells go to `to`.
struct CellRun {
  uint16_t from;
  uint16_t to;
};

struct ExpandPlan {
  int channels;
  int plane_bytes;
  int cells;
  int period_bytes;  // Channels first: of bits, after which the patterns repeat.
  const CellPattern* patterns;
  int num_patterns;
  const CellRun* runs;
  int num_runs;
};

struct ExpandKernels {
  const char* name;
  int vector_bytes;
  void (*channels_first)(const ExpandPlan& plan, const uint8_t* packed, int count, uint8_t* out);
  void (*channels_last)(const ExpandPlan& plan, const uint8_t* packed, int count, uint8_t* out);
  void (*to_floats)(const uint8_t* cells, int count, float* out);
};

}  // namespace gridcade
