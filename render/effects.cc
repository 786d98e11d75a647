#include "render/effects.h"

#include <algorithm>

#include "envs/base/rng.h"
#include "render/font.h"

namespace gridcade::render {
namespace {

constexpr bool Lives(int age, int frames) { return age >= 0 && age < frames; }

// Goes from 0 to `reach` over a burst's life, quickly at first.
constexpr int EaseOut(int reach, int age) {
  const int left = kBurstFrames - 1 - age;
  return reach - reach * left * left / (kBurstFrames * kBurstFrames);
}

}  // namespace

std::array<Particle, kExplosionParticles> ParticlesOf(uint64_t seed, int age) {
  constexpr int kLeastSpeed = -20;
  constexpr int kMostSpeed = 19;
  Rng speeds(seed);
  Rng colors(speeds.Next() + age);
  std::array<Particle, kExplosionParticles> particles;
  for (Particle& particle : particles) {
    particle.speed.x = speeds.Between(kLeastSpeed, kMostSpeed);
    particle.speed.y = speeds.Between(kLeastSpeed, kMostSpeed);
    particle.color = kFirstFlame + colors.Below(kFlames.size());
  }
  return particles;
}

void DrawExplosion(Canvas& canvas, Point centre, uint64_t seed, int age) {
  if (!Lives(age, kExplosionFrames)) return;
  for (const Particle& particle : ParticlesOf(seed, age)) {
    canvas.Disc(centre + particle.speed * (age + 1) / 10, kParticlePixels, particle.color);
  }
}

void DrawBurst(Canvas& canvas, Point centre, int radius, Color hue, int age) {
  // A quarter of a circle, in hundredths. Every other spark falls short.
  constexpr std::array<Point, 3> kRays = {{{100, 0}, {56, 32}, {50, 87}}};
  if (!Lives(age, kBurstFrames)) return;
  const int diameter = 2 + (radius / 5) * (kBurstFrames - age) / kBurstFrames;
  for (Point ray : kRays) {
    for (int quarter = 0; quarter < 4; ++quarter, ray = {-ray.y, ray.x}) {
      canvas.Disc(centre + ray * EaseOut(radius, age) / 100, diameter,
                  age < kBurstFrames / 3 ? Pale(hue) : hue);
    }
  }
}

void DrawShockwave(Canvas& canvas, Point centre, int radius, Color color, int age) {
  if (!Lives(age, kBurstFrames)) return;
  canvas.Ring(centre, 2 * EaseOut(radius, age), 1 + (kBurstFrames - 1 - age) / 3, color);
}

void DrawPopup(Canvas& canvas, Point centre, std::string_view text, Color color, int age) {
  constexpr int kScale = 2;
  constexpr int kRisePixels = 10;
  if (!Lives(age, kPopupFrames)) return;
  const int margin = TextWidth(text, kScale) / 2 + kScale;
  const Point at = {std::max(std::min(centre.x, canvas.bounds().width - margin), margin),
                    std::max(centre.y - kGlyphHeight - std::min(age, kRisePixels), kScale)};
  Write(canvas, text, at, {color, kScale, Align::kCentre, true});
}

}  // namespace gridcade::render
