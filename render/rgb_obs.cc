#include "render/rgb_obs.h"

#include <type_traits>

#include "envs/obs/bit_planes.h"
#include "envs/obs/expand.h"

namespace gridcade::render {
namespace {

static_assert(std::endian::native == std::endian::little, "RgbObs::MaskOf assumes it");

template <class T>
GRIDCADE_INLINE T Level(unsigned byte) {
  if constexpr (std::is_same_v<T, float>) {
    return static_cast<float>(static_cast<uint8_t>(byte)) / 255;
  } else {
    return static_cast<T>(byte);
  }
}

template <class T, bool ChannelsLast>
GRIDCADE_INLINE void Spread(const Ink* GRIDCADE_RESTRICT pixels, size_t count,
                            T* GRIDCADE_RESTRICT out) {
  const size_t next_pixel = ChannelsLast ? 3 : 1;
  const size_t next_channel = ChannelsLast ? 1 : count;
  for (size_t i = 0; i < count; ++i) {
    const auto ink = static_cast<unsigned>(pixels[i]);
    out[i * next_pixel] = Level<T>(ink & 0xe0);
    out[i * next_pixel + next_channel] = Level<T>(ink << 3 & 0xe0);
    out[i * next_pixel + 2 * next_channel] = Level<T>(ink << 6 & 0xc0);
  }
}

template <class T, bool ChannelsLast>
struct Portable {
  static void Write(std::span<const Ink> pixels, uint8_t* out) {
    Spread<T, ChannelsLast>(pixels.data(), pixels.size(), reinterpret_cast<T*>(out));
  }
};

#if GRIDCADE_X86
template <class T, bool ChannelsLast>
struct Avx2 {
  GRIDCADE_AVX2 static void Write(std::span<const Ink> pixels, uint8_t* out) {
    Spread<T, ChannelsLast>(pixels.data(), pixels.size(), reinterpret_cast<T*>(out));
  }
};
#endif

template <template <class, bool> class Code>
WriteImage WriterFor(const ObsOptions& options) {
  if (options.floats) {
    return options.channels_last ? Code<float, true>::Write : Code<float, false>::Write;
  }
  return options.channels_last ? Code<uint8_t, true>::Write : Code<uint8_t, false>::Write;
}

}  // namespace

void RgbObs::FillUnclipped(const Rect& rect, Ink ink) {
  if (rect.empty()) return;
  for (int y = rect.y; y < rect.bottom(); ++y) std::fill_n(PixelAt({rect.x, y}), rect.width, ink);
}

void RgbObs::DrawAtEdge(Point corner, Stamp stamp, Ink ink) {
  for (int row = 0; row < kStampSide; ++row) {
    for (int column = 0; column < kStampSide; ++column) {
      const Point at = corner + Point{column, row};
      if ((MaskOf(stamp, row) >> 8 * column & 1) != 0) Dot(at, ink);
    }
  }
}

void RgbObs::Gauge(int gauge, int count, int value, int max) {
  constexpr std::array kInks = {InkOf(kRed), InkOf(kCyan), InkOf(kYellow), InkOf(kViolet)};
  const int pitch = size_.width / count;
  const int length = pitch - 1;
  const int unit = std::max(length / std::max(max, 1), 1);
  FillUnclipped({gauge * pitch, size_.height - kGaugeHeight, GaugeCells(value, max, length) * unit,
                 kGaugeHeight},
                kInks[gauge % kInks.size()]);
}

WriteImage PortableImageWriter(const ObsOptions& options) { return WriterFor<Portable>(options); }

WriteImage FastestImageWriter(const ObsOptions& options) {
#if GRIDCADE_X86
  if (UseAvx2()) return WriterFor<Avx2>(options);
#endif
  return PortableImageWriter(options);
}

}  // namespace gridcade::render
