// Short animations. Each is a function of its age in frames, and draws nothing outside its life.
// Their chance comes from a seed, never from the game's generator.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "envs/core/events.h"
#include "render/canvas.h"

namespace gridcade::render {

template <class Kind>
constexpr uint64_t SeedOf(const Event<Kind>& event) {
  return uint64_t{event.step} << 32 | uint64_t{static_cast<uint16_t>(event.x)} << 16 |
         static_cast<uint16_t>(event.y);
}

inline constexpr int kExplosionFrames = 16;
inline constexpr int kExplosionParticles = 128;
inline constexpr int kParticlePixels = 4;

struct Particle {
  Point speed;  // Tenths of a pixel a frame.
  Color color;
};

// The speeds are the same at every age, and the colours are drawn anew.
std::array<Particle, kExplosionParticles> ParticlesOf(uint64_t seed, int age);
void DrawExplosion(Canvas& canvas, Point centre, uint64_t seed, int age);

inline constexpr int kBurstFrames = 12;
// Sparks that fly out to `radius` and shrink.
void DrawBurst(Canvas& canvas, Point centre, int radius, Color hue, int age);
// A ring that grows to `radius` and thins.
void DrawShockwave(Canvas& canvas, Point centre, int radius, Color color, int age);

inline constexpr int kPopupFrames = 30;
// Text that rises a little, kept within the canvas.
void DrawPopup(Canvas& canvas, Point centre, std::string_view text, Color color, int age);

}  // namespace gridcade::render
