// TwinBee's state, and the measures of its field.
//
// To draw it: GlideOf gives the last step, in pixels, of anything that moves. It takes
// history.Ship(), history.Option(k), a bullet, an enemy, a bell or the boss. ShotGlide does
// the same for each cell of `shots`, and SceneryGlide for a cloud, a turret or the bomb's mark.
// The ground scrolls down a pixel a frame. The ship is gone once status.over().
#pragma once

#include <array>
#include <cstdint>

#include "envs/core/events.h"
#include "envs/core/game.h"
#include "envs/core/list.h"
#include "envs/shmup/actions.h"
#include "envs/shmup/layer.h"
#include "envs/shmup/motion.h"

namespace gridcade::twinbee {

using shmup::Cell;
using shmup::GlideOf;
using shmup::Hop;
using shmup::kBeats;
using shmup::kReloadSteps;
using shmup::Mover;

inline constexpr int kWidth = 16;  // Cells of shmup::kCellPixels.
inline constexpr int kHeight = 20;
inline constexpr FieldShape kField = {kWidth, kHeight};
inline constexpr Cell kStart = {kWidth / 2, kHeight * 4 / 5};

using Layer = shmup::Layer<kWidth, kHeight>;

inline constexpr int kMaxOptions = 4;
inline constexpr int kOptionLagSteps = 2;  // Behind the ship, or the option before.

// The ship's last places, in a ring that is written at every step.
struct History {
  static constexpr int kLength = 16;

  std::array<Cell, kLength> ring{};
  uint8_t newest = 0;

  constexpr History() { ring.fill(kStart); }

  constexpr void Push(Cell cell) {
    newest = (newest + 1) % kLength;
    ring[newest] = cell;
  }
  constexpr Cell Ago(int steps) const {
    return ring[static_cast<unsigned>(newest - steps) % kLength];
  }

  // Option k, from 1 to kMaxOptions, is at Option(k).to.
  constexpr Hop Option(int k) const {
    return {Ago(k * kOptionLagSteps + 1), Ago(k * kOptionLagSteps)};
  }
  constexpr Hop Ship() const { return Option(0); }

  void Fields(auto& field) {
    field("ring", ring);
    field("newest", newest, 0, kLength - 1);
  }
};

// The path that a formation flies. Each has its own kind of enemy.
enum class Pattern : uint8_t { kSnake, kHook, kSlash, kEchelon, kLoop, kCount };
inline constexpr int kFormationSize = 5;
inline constexpr int kFormations = 8;  // A ring. A formation has gone before its place is reused.
inline constexpr int kMaxFlightSteps = 64;
inline constexpr int kMaxEnemies = 16;
inline constexpr int kMaxBullets = 24;

struct Formation {
  Pattern pattern = Pattern::kSnake;
  bool mirrored = false;
  uint8_t column = 0;   // Where its leader enters, before mirroring.
  uint8_t waiting = 0;  // Members that have yet to enter.
  uint8_t shot = 0;     // Members that have been shot down.

  void Fields(auto& field) {
    field("pattern", pattern, 0, static_cast<int>(Pattern::kCount) - 1);
    field("mirrored", mirrored);
    field("column", column, 0, kWidth - 1);
    field("waiting", waiting, 0, kFormationSize);
    field("shot", shot, 0, kFormationSize);
  }
};

struct Enemy {
  Mover body;             // Its velocity is that of the last step.
  uint8_t formation = 0;  // An index into State::formations.
  uint8_t age = 0;        // Steps flown.
  int8_t next_dx = 0;     // The velocity of the next step.
  int8_t next_dy = 0;

  constexpr Mover course() const { return {body.x, body.y, next_dx, next_dy}; }

  void Fields(auto& field) {
    field("body", body);
    field("formation", formation, 0, kFormations - 1);
    field("age", age, 0, kMaxFlightSteps);
    field("next_dx", next_dx, -shmup::kCellUnits, shmup::kCellUnits);
    field("next_dy", next_dy, -shmup::kCellUnits, shmup::kCellUnits);
  }
};

// Yellow pays points, white gives the twin gun, green an option and red a shield.
enum class Colour : uint8_t { kYellow, kWhite, kGreen, kRed };
inline constexpr int kColours = 4;
inline constexpr int kHitsPerColour = 3;
inline constexpr int kBumpSteps = 3;
inline constexpr int kMaxBells = 3;
inline constexpr std::array<Points, 5> kChainPoints = {500, 1000, 2500, 5000, 10000};
inline constexpr int kMaxChain = static_cast<int>(kChainPoints.size()) - 1;

struct Bell {
  Mover body;          // Its velocity is that of the last step.
  uint8_t hits = 0;    // Wraps when the colours do.
  uint8_t rise = 0;    // Steps for which it will go up.
  uint8_t serial = 0;  // Tells it from the others, for obs=objects. No rule reads it.

  constexpr Colour colour() const { return static_cast<Colour>(hits / kHitsPerColour); }

  void Fields(auto& field) {
    field("body", body);
    field("hits", hits, 0, kColours * kHitsPerColour - 1);
    field("rise", rise, 0, kBumpSteps);
    field.Added("serial", serial);
  }
};

inline constexpr int kCloudReach = 1;  // A cloud covers this many cells on each side of its own.
inline constexpr int kMaxClouds = 3;
inline constexpr int kMaxTurrets = 6;

inline constexpr int kBombRange = 4;  // Rows ahead of the ship.
inline constexpr int kBombSteps = 4;
inline constexpr int kBlastReach = 1;  // Cells around the mark.

struct Bomb {
  Cell from;          // Where the ship let it go.
  Cell mark;          // Where it will land. This scrolls with the ground.
  uint8_t steps = 0;  // Steps until it lands, from kBombSteps down. 0 if no bomb is falling.

  void Fields(auto& field) {
    field("from", from);
    field("mark", mark);
    field("steps", steps, 0, kBombSteps);
  }
};

// The boss covers its cell, kBossReach cells on each side, and the rows above those to make
// kBossRows. It comes down from above the field.
inline constexpr int kBossReach = 2;
inline constexpr int kBossRows = 3;
inline constexpr int kMaxBossHealth = 2000;
inline constexpr int kFuseSteps = 240;

struct Boss {
  Mover body;          // The middle of its lowest row. Its velocity is that of the last step.
  int16_t health = 0;  // Hits that it can still take. 0 while there is no boss.
  int16_t full_health = 0;
  uint8_t fuse = 0;  // Steps until its blast takes a life.

  constexpr bool present() const { return health > 0; }

  void Fields(auto& field) {
    field("body", body);
    field("health", health, 0, kMaxBossHealth);
    field("full_health", full_health, 0, kMaxBossHealth);
    field("fuse", fuse, 0, kFuseSteps);
  }
};

// An event is at a cell, and its value is the points paid. kPowerUp's value is the bell's Colour.
enum class EventKind : uint8_t {
  kNone,
  kEnemyKilled,
  kFormationKilled,
  kCloudBurst,
  kBellPaid,
  kPowerUp,
  kBombLanded,
  kTurretKilled,
  kBossHit,
  kBossKilled,
  kBossBlast,
  kShieldLost,
  kShipLost,
  kCount
};
inline constexpr int kRecentEvents = 16;

inline constexpr int kApproachSteps = 360;  // The boss comes this long after a stage starts.

// What a stage sends, in turn. In the built-in level all of it is left to chance.
struct Level {
  bool scripted = false;
  std::array<Formation, 2> formations{};  // They take turns.
  std::array<uint8_t, 6> cloud_columns{};
  std::array<uint8_t, 9> turret_columns{};
  uint8_t boss_column = kBossReach;

  void Fields(auto& field) {
    field("scripted", scripted);
    field("formations", formations);
    field("cloud_columns", cloud_columns, 0, kWidth - 1);
    field("turret_columns", turret_columns, 0, kWidth - 1);
    field("boss_column", boss_column, kBossReach, kWidth - 1 - kBossReach);
  }
};

struct State {
  Status status;
  Rng rng;
  History history;
  uint8_t options = 0;
  bool twin_gun = false;
  bool shield = false;
  uint8_t chain = 0;   // An index into kChainPoints: what the next yellow bell pays.
  uint8_t reload = 0;  // Steps in which the guns can't fire yet.
  uint8_t beat = 0;    // The last step's beat. Scenery sinks a row at beat 0.
  uint8_t newest_formation = 0;
  uint8_t formation_wait = 0;  // Steps until the next formation.
  int16_t clock = 0;           // Steps into the stage. It stops at kApproachSteps.
  Boss boss;
  Bomb bomb;
  List<Cell, kMaxClouds> clouds;
  List<Cell, kMaxTurrets> turrets;  // On the ground, where only a bomb reaches them.
  List<Bell, kMaxBells> bells;
  Layer shots;  // The ship and its options fire these.
  std::array<Formation, kFormations> formations;
  List<Enemy, kMaxEnemies> enemies;
  List<Mover, kMaxBullets> bullets;  // Enemies, turrets and the boss fire these.
  RecentEvents<EventKind, kRecentEvents> events;
  Level level;
  uint8_t bells_freed = 0;  // Wraps round.

  constexpr Cell ship() const { return history.Ago(0); }

  void Fields(auto& field) {
    field("status", status);
    field("rng", rng);
    field("history", history);
    field("options", options, 0, kMaxOptions);
    field("twin_gun", twin_gun);
    field("shield", shield);
    field("chain", chain, 0, kMaxChain);
    field("reload", reload, 0, kReloadSteps - 1);
    field("beat", beat, 0, kBeats - 1);
    field("newest_formation", newest_formation, 0, kFormations - 1);
    field("formation_wait", formation_wait);
    field("clock", clock, 0, kApproachSteps);
    field("boss", boss);
    field("bomb", bomb);
    field("clouds", clouds);
    field("turrets", turrets);
    field("bells", bells);
    field("shots", shots);
    field("formations", formations);
    field("enemies", enemies);
    field("bullets", bullets);
    field("events", events);
    field.Added("level", level);
    field.Added("bells_freed", bells_freed);
  }
};

constexpr shmup::Glide GlideOf(const Enemy& enemy) { return GlideOf(enemy.body); }
constexpr shmup::Glide GlideOf(const Bell& bell) { return GlideOf(bell.body); }
constexpr shmup::Glide GlideOf(const Boss& boss) { return GlideOf(boss.body); }

constexpr shmup::Glide ShotGlide(Cell shot) {
  return GlideOf(Hop{shot + Cell(0, shmup::kShotRowsPerStep), shot});
}

constexpr shmup::Glide SceneryGlide(const State& state, Cell cell) {
  const shmup::Pixel centre = shmup::CentreOf(cell);
  const int y = centre.y + shmup::SinkPixels(state.beat);
  return {{centre.x, y - shmup::kSinkPixelsPerStep}, {centre.x, y}};
}

}  // namespace gridcade::twinbee
