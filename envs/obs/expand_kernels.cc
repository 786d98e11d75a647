// The build compiles this once for each instruction set, with GRIDCADE_KERNELS naming the variant.
// It uses no inline function of any other file, of which a linker might keep this copy.
#include "envs/obs/expand_kernels.h"

#include <cstddef>
#include <cstring>

#include "envs/base/platform.h"
#include "envs/base/platform_bytes.h"
#include "envs/spaces/description.h"

namespace gridcade {
namespace {

constexpr int kWidth = sizeof(Bytes);
constexpr int kMaxPlaneBytes = kMaxSide * sizeof(BitRow);

// All the rows of all the observations are one stream, so no store overlaps another.
void ChannelsFirst(const ExpandPlan& plan, const uint8_t* packed, int count, uint8_t* out) {
  const CellPattern* const first = plan.patterns;
  const CellPattern* const last = first + plan.num_patterns;
  const int period_bytes = plan.period_bytes;
  const int period_cells = plan.num_patterns * kWidth;
  const auto cells = [&packed](const CellPattern& pattern) {
    return Test(Pick(Repeat16(packed + pattern.source), Load(pattern.byte)), Load(pattern.bit));
  };
  uint8_t* const end = out + static_cast<ptrdiff_t>(count) * plan.cells;
  for (; end - out >= period_cells; packed += period_bytes) {
    for (const CellPattern* at = first; at != last; ++at, out += kWidth) Store(cells(*at), out);
  }
  const CellPattern* at = first;
  for (; end - out >= kWidth; ++at, out += kWidth) Store(cells(*at), out);
  uint8_t rest[kWidth];
  Store(cells(*at), rest);
  std::memcpy(out, rest, end - out);
}

// Brings together the same byte of `Count` planes. Beyond `available`, the last plane repeats.
template <int Count>
GRIDCADE_INLINE void Transpose(const uint8_t* planes, int plane_bytes, int available, uint8_t* to) {
  for (int at = 0; at < plane_bytes; at += kWidth, to += Count * kWidth) {
    Bytes rows[Count];
    GRIDCADE_UNROLL
    for (int i = 0; i < Count; ++i) {
      rows[i] = Load(planes + (i < available ? i : available - 1) * plane_bytes + at);
    }
    GRIDCADE_UNROLL
    for (int round = 1; round < Count; round *= 2) {
      Bytes zipped[Count];
      GRIDCADE_UNROLL
      for (int i = 0; i < Count / 2; ++i) {
        zipped[2 * i] = ZipFirst(rows[i], rows[i + Count / 2]);
        zipped[2 * i + 1] = ZipSecond(rows[i], rows[i + Count / 2]);
      }
      GRIDCADE_UNROLL
      for (int i = 0; i < Count; ++i) rows[i] = zipped[i];
    }
    GRIDCADE_UNROLL
    for (int i = 0; i < Count; ++i) Store(rows[i], to + i * kWidth);
  }
}

// Each run of eight cells takes `Vectors` stores, whose excess the next run overwrites.
template <int Vectors = 1>
void ChannelsLast(const ExpandPlan& given, const uint8_t* packed, int count, uint8_t* out) {
  constexpr int kMostChannels = Vectors * kWidth / 8;
  if constexpr (kMostChannels < kMaxChannels) {
    if (given.num_patterns > Vectors) return ChannelsLast<Vectors + 1>(given, packed, count, out);
  }
  constexpr int kPlanes = kMostChannels <= 8 ? 8 : kLaneBytes;
  constexpr bool kTwoHalves = kMostChannels > kLaneBytes;
  const ExpandPlan plan = given;  // The compiler knows that no store changes a local copy.
  Bytes byte[Vectors];
  Bytes second_byte[Vectors];
  Bytes bit[Vectors];
  for (int v = 0; v < Vectors; ++v) {
    byte[v] = Load(plan.patterns[v].byte);
    second_byte[v] = Load(plan.patterns[v].second_byte);
    bit[v] = Load(plan.patterns[v].bit);
  }
  alignas(kWidth) uint8_t transposed[2][kLaneBytes * kMaxPlaneBytes];
  const auto expand = [&](int from, uint8_t* to) {
    const Bytes bits =
        kPlanes == 8 ? Repeat8(transposed[0] + from) : Repeat16(transposed[0] + from);
    const Bytes more_bits = kTwoHalves ? Repeat16(transposed[1] + from) : bits;
    GRIDCADE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      Bytes picked = Pick(bits, byte[v]);
      if constexpr (kTwoHalves) picked = Or(picked, Pick(more_bits, second_byte[v]));
      Store(Test(picked, bit[v]), to + v * kWidth);
    }
  };

  for (ptrdiff_t room = static_cast<ptrdiff_t>(count) * plan.cells; room > 0;
       room -= plan.cells, out += plan.cells, packed += plan.channels * plan.plane_bytes) {
    Transpose<kPlanes>(packed, plan.plane_bytes, plan.channels, transposed[0]);
    if constexpr (kTwoHalves) {
      Transpose<kPlanes>(packed + kPlanes * plan.plane_bytes, plan.plane_bytes,
                         plan.channels - kPlanes, transposed[1]);
    }
    const CellRun* const last = plan.runs + plan.num_runs;
    const CellRun* whole = last;
    while (whole != plan.runs && whole[-1].to + Vectors * kWidth > room) --whole;
    for (const CellRun* run = plan.runs; run != whole; ++run) expand(run->from, out + run->to);
    for (const CellRun* run = whole; run != last; ++run) {
      uint8_t rest[Vectors * kWidth];
      expand(run->from, rest);
      std::memcpy(out + run->to, rest, room - run->to);
    }
  }
}

void ToFloats(const uint8_t* GRIDCADE_RESTRICT cells, int count, float* GRIDCADE_RESTRICT out) {
  for (int i = 0; i < count; ++i) out[i] = cells[i];
}

}  // namespace

extern const ExpandKernels GRIDCADE_KERNELS;
const ExpandKernels GRIDCADE_KERNELS = {GRIDCADE_VARIANT, kWidth, ChannelsFirst, ChannelsLast<>,
                                        ToFloats};

}  // namespace gridcade
