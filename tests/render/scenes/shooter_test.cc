#include "render/scenes/shooter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

#include "render/effects.h"
#include "tests/render/frames.h"

namespace gridcade::render {
namespace {

using namespace shooter;

// The pixels of a frame that have an explosion's colours.
std::vector<Color> Flames(const Frame& frame) {
  std::vector<Color> flames = frame.pixels;
  std::ranges::replace_if(flames, [](Color color) { return color < kFirstFlame; }, kBlack);
  return flames;
}

bool Burns(const Frame& frame) { return std::ranges::max(frame.pixels) >= kFirstFlame; }

TEST(ShooterSceneTest, TheFieldIs600By420AtSixtyFramesASecond) {
  const Frame frame = FrameOf<Game>(testing::Start<Game>());
  EXPECT_EQ(frame.size.width, 600);
  EXPECT_EQ(frame.size.height, 420);
  EXPECT_EQ(Scene<Game>::kTiming.frames_per_step * Scene<Game>::kTiming.steps_per_second, 60);
}

TEST(ShooterSceneTest, ParticlesTakeEverySpeedInTenthsAndEachOfSixColours) {
  std::set<int> across;
  std::set<int> down;
  std::set<Rgb> colors;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    for (const Particle& particle : ParticlesOf(seed, 0)) {
      across.insert(particle.speed.x);
      down.insert(particle.speed.y);
      colors.insert(kPalette[particle.color]);
    }
  }
  EXPECT_EQ(across, down);
  EXPECT_EQ(across.size(), 40);
  EXPECT_EQ(*across.begin(), -20);
  EXPECT_EQ(*across.rbegin(), 19);
  EXPECT_EQ(colors, (std::set{RgbOf(0xff7f50), RgbOf(0xff6347), RgbOf(0xff4500), RgbOf(0xff0000),
                              RgbOf(0xff8c00), RgbOf(0xffff00)}));
}

TEST(ShooterSceneTest, AParticleKeepsItsSpeedAndDrawsAColourEveryFrame) {
  const auto before = ParticlesOf(7, 3);
  const auto after = ParticlesOf(7, 4);
  int changed = 0;
  for (size_t i = 0; i < before.size(); ++i) {
    EXPECT_EQ(before[i].speed, after[i].speed);
    changed += before[i].color != after[i].color;
  }
  EXPECT_NEAR(changed, 128 * 5 / 6.0, 15);
}

TEST(ShooterSceneTest, AKillThrows128RoundParticlesFor16Frames) {
  constexpr Point kCentre = {210, 110};
  State state = testing::Start<Game>();
  state.events.Add(state.status, EventKind::kEnemyKilled, 10, 5);
  for (int age = 0; age < 20; ++age) {
    state.status.steps = age / 5;
    Frame expected({600, 420});
    const auto particles = ParticlesOf(SeedOf(state.events.ring[0]), age);
    ASSERT_EQ(particles.size(), 128);
    for (const Particle& particle : particles) {
      if (age >= 16) break;
      // A square of 4 pixels without its corners.
      const Point at = kCentre + particle.speed * (age + 1) / 10;
      expected.canvas().Fill(Rect::Around(at, 4, 2), particle.color);
      expected.canvas().Fill(Rect::Around(at, 2, 4), particle.color);
    }
    EXPECT_TRUE(Flames(FrameOf<Game>(state, age % 5)) == expected.pixels) << age;
  }
}

TEST(ShooterSceneTest, TheShipsExplosionPlaysOutAfterTheEnd) {
  State state = testing::Start<Game>();
  while (!state.status.over()) Advance<Game>(state, shmup::kNoop);
  for (auto& event : state.events.ring) {
    if (event.kind != EventKind::kShipLost) event = {};
  }
  constexpr Timing kTiming = Scene<Game>::kTiming;
  int burning = 0;
  for (int number = 0; number < kTiming.frames_per_step + kTiming.frames_after_end; ++number) {
    burning += Burns(FrameOf<Game>(state, number));
  }
  EXPECT_EQ(burning, 16);
}

}  // namespace
}  // namespace gridcade::render
