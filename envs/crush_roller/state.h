// Crush Roller's state: the level, its paint, and who is where.
//
// A frame is drawn in this order: roads, whoever Level::IsUnderBridge, the decks, everyone else,
// the rollers. A road is painted unless it is in `fresh` or `tracks`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "envs/core/events.h"
#include "envs/core/game.h"
#include "envs/crush_roller/level.h"

namespace gridcade::crush_roller {

inline constexpr int kMaxRoads = kMaxSide * (kMaxSide + 2);  // Every cell, and the crossings.
using maze::kCellParts;
inline constexpr int kMinFishSpeed = 18;
inline constexpr int kMaxFishSpeed = 48;
inline constexpr int kPushCellsPerStep = 2;
inline constexpr int kMaxWaitSteps = 32;
inline constexpr int kWarningSteps = 5;  // A waiting fish shows at its home for the last of them.
inline constexpr int kIntruderSteps = 80;
inline constexpr int kIntruderStepsPerCell = 2;
inline constexpr int kMaxClock = 4096;

inline constexpr Points kPaintPoints = 10;
inline constexpr Points kIntruderPoints = 1000;
// What each crush of a stage pays. Later ones pay nothing.
inline constexpr std::array<Points, 4> kCrushPoints = {50, 100, 200, 400};
inline constexpr int kPaidCrushes = kCrushPoints.size();

// A fish moves by whole cells: on some steps none, and in late stages on some steps two. Its
// heading is that of its last move, so the cell between those two is the one behind it.
struct Fish {
  Mover body;
  uint8_t progress = 0;  // Parts of a cell saved up towards its next move.
  uint8_t wait = 0;      // Steps until it comes out. Until then it is at its home, and harmless.

  constexpr bool swims() const { return wait == 0; }

  void Fields(auto& field) {
    field("body", body);
    field("progress", progress, 0, kCellParts - 1);
    field("wait", wait, 0, kMaxWaitSteps);
  }
};

struct Intruder {
  Mover body;
  uint8_t steps_left = 0;
  bool has_come = false;  // The intruder has come in this stage.

  constexpr bool present() const { return steps_left > 0; }

  void Fields(auto& field) {
    field("body", body);
    field("steps_left", steps_left, 0, kIntruderSteps);
    field("has_come", has_come);
  }
};

// An event is at a cell. kFishCrushed and kIntruderCaught have the points paid, which may be 0.
// After kPlayerCaught or kStageCleared, the same step has already put the player and the fish
// back at their starts, unless the game is over.
enum class EventKind : uint8_t {
  kNone,
  kFishCrushed,
  kIntruderCaught,
  kPlayerCaught,
  kStageCleared,
  kCount,
};
inline constexpr int kRecentEvents = 4;

struct State {
  Status status;
  Rng rng;
  Mover player;          // It moves up to kPushCellsPerStep cells, in a straight line.
  bool pushing = false;  // The roller just ahead of the player is rolling, and has room to go on.
  std::array<Mover, 2> rollers{};  // Indexed by Axis.
  std::array<Fish, kFish> fish{};
  Intruder intruder;
  uint8_t crushes = 0;     // This stage's crushes, up to kPaidCrushes.
  int16_t clock = 0;       // Steps since the stage or the life began, up to kMaxClock.
  int16_t roads = 0;       // How many stretches of road the level has.
  int16_t roads_left = 0;  // How many are fresh or have tracks.
  Level level;
  Roads fresh;   // Not yet painted in this stage.
  Roads tracks;  // Painted, and then walked on by the intruder.
  RecentEvents<EventKind, kRecentEvents> events;

  void Fields(auto& field) {
    field("status", status);
    field("rng", rng);
    field("player", player);
    field("pushing", pushing);
    field("rollers", rollers);
    field("fish", fish);
    field("intruder", intruder);
    field("crushes", crushes, 0, kPaidCrushes);
    field("clock", clock, 0, kMaxClock);
    field("roads", roads, 1, kMaxRoads);
    field("roads_left", roads_left, 1, kMaxRoads);
    field("level", level);
    field("fresh", fresh);
    field("tracks", tracks);
    field("events", events);
  }
};

// Whether a mover's next move is into the roller of its axis, and that roller has room to go.
constexpr bool FacesFreeRoller(const Level& level, const Mover& mover, Cell roller) {
  const Axis axis = AxisOf(mover.heading);
  return level.maze.Neighbour(mover.at, mover.heading) == roller &&
         level.bridges[axis].Covers(level.maze.Neighbour(roller, mover.heading));
}

// Parts of a cell that a fish swims each step.
constexpr int FishSpeed(const State& state) {
  constexpr int kGainPerStage = 2;
  constexpr int kStepsPerGain = 64;
  const int gain = kGainPerStage * (state.status.stage - 1) + state.clock / kStepsPerGain;
  return std::min(kMinFishSpeed + gain, kMaxFishSpeed);
}

}  // namespace gridcade::crush_roller
