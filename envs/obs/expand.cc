#include "envs/obs/expand.h"

#include <array>
#include <cstring>

#include "envs/base/platform.h"

#if GRIDCADE_X86
#include <immintrin.h>
#endif

namespace gridcade {
namespace {

constexpr auto kCellsOfByte = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    for (int bit = 0; bit < 8; ++bit) table[byte][bit] = (byte >> bit) & 1;
  }
  return table;
}();

#if GRIDCADE_X86

GRIDCADE_AVX2 inline void Store32Cells(uint32_t bits, uint8_t* out) {
  const __m256i byte_of_cell =
      _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
  const __m256i bit_of_cell = _mm256_set1_epi64x(static_cast<int64_t>(0x8040201008040201));
  const __m256i bytes =
      _mm256_shuffle_epi8(_mm256_set1_epi32(static_cast<int>(bits)), byte_of_cell);
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                      _mm256_min_epu8(_mm256_and_si256(bytes, bit_of_cell), _mm256_set1_epi8(1)));
}

// Each row is one 32-byte store, whose excess the next row overwrites. The last 32 bytes are
// gathered from the last rows, so that nothing is written past the end.
GRIDCADE_AVX2 void ExpandRowsAvx2(std::span<const BitRow> rows, int width, uint8_t* out) {
  const int last_store = static_cast<int>(rows.size()) * width - 32;
  if (last_store < 0) return ExpandRowsPortable(rows, width, out);
  for (int y = 0, at = 0; at < last_store; ++y, at += width) Store32Cells(rows[y], out + at);

  uint64_t tail = 0;
  int tail_bits = 0;
  for (auto row = rows.rbegin(); tail_bits < 32; ++row, tail_bits += width) {
    tail = tail << width | *row;
  }
  Store32Cells(static_cast<uint32_t>(tail >> (tail_bits - 32)), out + last_store);
}

#endif

}  // namespace

void ExpandRowsPortable(std::span<const BitRow> rows, int width, uint8_t* out) {
  uint64_t pending = 0;
  int pending_bits = 0;
  for (const BitRow row : rows) {
    pending |= uint64_t{row} << pending_bits;
    for (pending_bits += width; pending_bits >= 8; pending_bits -= 8, pending >>= 8, out += 8) {
      std::memcpy(out, kCellsOfByte[pending & 0xff].data(), 8);
    }
  }
  std::memcpy(out, kCellsOfByte[pending & 0xff].data(), pending_bits);
}

void Clear(uint8_t* out, int bytes) { std::memset(out, 0, bytes); }

ExpandRows FastestExpandRows() {
#if GRIDCADE_X86
  if (UseAvx2()) return ExpandRowsAvx2;
#endif
  return ExpandRowsPortable;
}

}  // namespace gridcade
