// Vectors of bytes in the instruction set that the including file is compiled for: AVX-512, AVX2
// or NEON. A vector is made of lanes of 16 bytes, and only Load and Store look across them.
#pragma once

#include <cstdint>
#include <cstring>

#if defined(__AVX2__)
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

namespace gridcade {
// Each instruction set has functions of its own.
namespace {

// Repeat16 and Repeat8 fill a vector with copies of so many bytes. Pick gives, for each index, that
// byte of the lane, or 0 for kNoByte. Zip interleaves the first or second halves of two lanes. Test
// gives 1 where two bytes have a bit in common, and else 0.

inline int64_t EightBytes(const uint8_t* from) {
  int64_t bytes = 0;
  std::memcpy(&bytes, from, sizeof(bytes));
  return bytes;
}

#if defined(__AVX512BW__)

using Bytes = __m512i;
inline Bytes Load(const uint8_t* from) { return _mm512_loadu_si512(from); }
inline void Store(Bytes bytes, uint8_t* to) { _mm512_storeu_si512(to, bytes); }
inline Bytes Repeat16(const uint8_t* from) {
  return _mm512_broadcast_i32x4(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
inline Bytes Repeat8(const uint8_t* from) { return _mm512_set1_epi64(EightBytes(from)); }
inline Bytes Pick(Bytes bytes, Bytes indices) { return _mm512_shuffle_epi8(bytes, indices); }
inline Bytes ZipFirst(Bytes a, Bytes b) { return _mm512_unpacklo_epi8(a, b); }
inline Bytes ZipSecond(Bytes a, Bytes b) { return _mm512_unpackhi_epi8(a, b); }
inline Bytes Or(Bytes a, Bytes b) { return _mm512_or_si512(a, b); }
inline Bytes Test(Bytes a, Bytes b) {
  return _mm512_min_epu8(_mm512_and_si512(a, b), _mm512_set1_epi8(1));
}

#elif defined(__AVX2__)

using Bytes = __m256i;
inline Bytes Load(const uint8_t* from) {
  return _mm256_loadu_si256(reinterpret_cast<const Bytes*>(from));
}
inline void Store(Bytes bytes, uint8_t* to) {
  _mm256_storeu_si256(reinterpret_cast<Bytes*>(to), bytes);
}
inline Bytes Repeat16(const uint8_t* from) {
  return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
inline Bytes Repeat8(const uint8_t* from) { return _mm256_set1_epi64x(EightBytes(from)); }
inline Bytes Pick(Bytes bytes, Bytes indices) { return _mm256_shuffle_epi8(bytes, indices); }
inline Bytes ZipFirst(Bytes a, Bytes b) { return _mm256_unpacklo_epi8(a, b); }
inline Bytes ZipSecond(Bytes a, Bytes b) { return _mm256_unpackhi_epi8(a, b); }
inline Bytes Or(Bytes a, Bytes b) { return _mm256_or_si256(a, b); }
inline Bytes Test(Bytes a, Bytes b) {
  return _mm256_min_epu8(_mm256_and_si256(a, b), _mm256_set1_epi8(1));
}

#else

using Bytes = uint8x16_t;
inline Bytes Load(const uint8_t* from) { return vld1q_u8(from); }
inline void Store(Bytes bytes, uint8_t* to) { vst1q_u8(to, bytes); }
inline Bytes Repeat16(const uint8_t* from) { return vld1q_u8(from); }
inline Bytes Repeat8(const uint8_t* from) {
  return vreinterpretq_u8_s64(vdupq_n_s64(EightBytes(from)));
}
inline Bytes Pick(Bytes bytes, Bytes indices) { return vqtbl1q_u8(bytes, indices); }
inline Bytes ZipFirst(Bytes a, Bytes b) { return vzip1q_u8(a, b); }
inline Bytes ZipSecond(Bytes a, Bytes b) { return vzip2q_u8(a, b); }
inline Bytes Or(Bytes a, Bytes b) { return vorrq_u8(a, b); }
inline Bytes Test(Bytes a, Bytes b) { return vminq_u8(vandq_u8(a, b), vdupq_n_u8(1)); }

#endif

}  // namespace
}  // namespace gridcade
