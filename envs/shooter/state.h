// The shooter's state.
//
// To draw it: GlideOf gives the last step, in pixels, of the ship, a bullet or one of shots.Each(),
// and ForEachEnemy that of each enemy. The ship is gone once status.over().
#pragma once

#include <array>
#include <cstdint>

#include "envs/core/events.h"
#include "envs/core/game.h"
#include "envs/core/list.h"
#include "envs/shooter/enemies.h"
#include "envs/shooter/shots.h"

namespace gridcade::shooter {

inline constexpr Cell kStart = {kWidth / 2, kHeight * 4 / 5};

inline constexpr int kMaxShields = 9;
inline constexpr int kStageSteps = 180;
inline constexpr int kMaxBullets = 32;

// An event is at a cell. kEnemyKilled has the points paid as its value.
enum class EventKind : uint8_t { kNone, kEnemyKilled, kShipLost, kShieldLost, kCount };
// Enough for the four steps that an explosion lasts: a kill for each shot that flies in them, and
// in each step a hit on the ship and the two enemies that it may have rammed.
inline constexpr int kRecentEvents = 28;

inline constexpr int kPlaces = 2 * kWidth;  // Twice a column, plus 1 for heading left.
inline constexpr int kWaveSize = 24;

// Where enemies enter. In the built-in level each one's place is left to chance.
struct Level {
  bool scripted = false;
  std::array<uint8_t, kWaveSize> wave{};  // Their places, in turn and for ever.

  void Fields(auto& field) {
    field("scripted", scripted);
    field("wave", wave, 0, kPlaces - 1);
  }
};

struct State {
  Status status;
  Rng rng;
  Hop ship = {kStart, kStart};  // It is at ship.to.
  uint8_t clock = 0;            // Steps into the stage.
  uint8_t reload = 0;           // Steps in which the gun can't fire yet.
  uint8_t shields = 0;
  uint8_t shields_per_life = 0;
  Shots shots;  // The ship's.
  Enemies enemies;
  List<Mover, kMaxBullets> bullets;  // The enemies'.
  RecentEvents<EventKind, kRecentEvents> events;
  Level level;
  uint8_t next_in_wave = 0;

  constexpr int beat() const { return clock % kBeats; }  // The last step's beat.

  void Fields(auto& field) {
    field("status", status);
    field("rng", rng);
    field("ship", ship);
    field("clock", clock, 0, kStageSteps - 1);
    field("reload", reload, 0, kReloadSteps - 1);
    field("shields", shields, 0, kMaxShields);
    field("shields_per_life", shields_per_life, 0, kMaxShields);
    field("shots", shots);
    field("enemies", enemies);
    field("bullets", bullets);
    field("events", events);
    field.Added("level", level);
    field.Added("next_in_wave", next_in_wave, 0, kWaveSize - 1);
  }
};

static_assert(kStageSteps % kBeats == 0);

// Calls visit(glide, side) for each enemy, where side is -1 for left and 1 for right. The glides
// join into an even slant of 3 pixels across and 1 down a frame, which stays within each cell.
constexpr void ForEachEnemy(const State& state, auto visit) {
  constexpr int kDown = shmup::kSinkPixelsPerStep;
  constexpr int kAcross = shmup::kCellPixels - kDown;
  const int sunk = shmup::SinkPixels(state.beat());
  for (const int side : {-1, 1}) {
    (side < 0 ? state.enemies.left : state.enemies.right).ForEach([&](Cell cell) {
      const shmup::Pixel centre = shmup::CentreOf(cell);
      const shmup::Pixel to = {centre.x - side * sunk, centre.y + sunk};
      visit(shmup::Glide{{to.x - side * kAcross, to.y - kDown}, to}, side);
    });
  }
}

}  // namespace gridcade::shooter
