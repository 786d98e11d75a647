#include "envs/crush_roller/crush_roller.h"

#include "envs/base/platform.h"
#include "envs/crush_roller/pursuit.h"

namespace gridcade::crush_roller {
namespace {

constexpr int kStrayOdds = 8;
// A fish waits for between these many steps: when a life or a stage begins, and after a crush.
constexpr int kMinStartWaitSteps = 2;
constexpr int kMaxStartWaitSteps = kWarningSteps;
constexpr int kMinCrushedSteps = 20;
constexpr int kMaxCrushedSteps = kMaxWaitSteps;

Direction RandomExit(unsigned exits, Rng& rng) {
  for (int skip = rng.Below(std::popcount(exits)); skip > 0; --skip) exits &= exits - 1;
  return FirstExit(exits);
}

void Note(State& state, EventKind kind, Cell cell, Points points = 0) {
  state.events.Add(state.status, kind, cell.x, cell.y, points);
}

// An enemy in a cell, as if it had just come in by a random exit.
Mover Emerging(State& state, Cell cell) {
  return Mover::Placed(cell, Reverse(RandomExit(state.level.maze.ExitsOf(cell), state.rng)));
}

void SendHome(State& state, int index, int min_wait_steps, int max_wait_steps) {
  Fish& fish = state.fish[index];
  fish.body = Emerging(state, state.level.homes[index]);
  fish.progress = static_cast<uint8_t>(state.rng.Below(kCellParts));
  fish.wait = static_cast<uint8_t>(state.rng.Between(min_wait_steps, max_wait_steps));
}

// Paints the road that the player is on.
Points Paint(State& state) {
  const Spot spot = state.level.SpotOf(state.player);
  const bool was_fresh = spot.IsIn(state.fresh);
  const bool had_tracks = spot.IsIn(state.tracks);
  spot.RowIn(state.fresh) &= ~spot.bit();
  spot.RowIn(state.tracks) &= ~spot.bit();
  state.roads_left = static_cast<int16_t>(state.roads_left - was_fresh - had_tracks);
  return was_fresh * kPaintPoints;
}

GRIDCADE_NOINLINE void StartLife(State& state) {
  const Level& level = state.level;
  const unsigned exits = level.maze.ExitsOf(level.start);
  const unsigned sideways = exits & ExitsAlong(kEastWest);
  state.player = Mover::Placed(level.start, FirstExit(sideways != 0 ? sideways : exits));
  state.pushing = false;
  state.clock = 0;
  for (int index = 0; index < kFish; ++index) {
    SendHome(state, index, kMinStartWaitSteps, kMaxStartWaitSteps);
  }
}

GRIDCADE_NOINLINE void StartStage(State& state) {
  const Level& level = state.level;
  state.fresh = level.AllRoads();
  state.tracks = {};
  state.roads = state.roads_left = static_cast<int16_t>(state.fresh.Count());
  state.rollers[kNorthSouth] = Mover::Placed(level.RollerStart(kNorthSouth), maze::kUp);
  state.rollers[kEastWest] = Mover::Placed(level.RollerStart(kEastWest), maze::kRight);
  state.intruder = {};
  state.crushes = 0;
  StartLife(state);
  Paint(state);  // The start itself pays nothing.
}

void BeginStep(State& state) {
  state.player.BeginStep();
  state.intruder.body.BeginStep();
  for (Mover& roller : state.rollers) roller.BeginStep();
  for (Fish& fish : state.fish) fish.body.BeginStep();
  state.clock = static_cast<int16_t>(state.clock + (state.clock < kMaxClock));
}

// Catches the intruder, if it touches `catcher`.
Points CatchIntruder(State& state, const Mover& catcher) {
  if (!state.intruder.present() || !state.level.Touch(catcher, state.intruder.body)) return 0;
  Note(state, EventKind::kIntruderCaught, catcher.at, kIntruderPoints);
  state.intruder.steps_left = 0;
  return kIntruderPoints;
}

Mover& RollerAhead(State& state) { return state.rollers[AxisOf(state.player.heading)]; }

// Crushes whatever touches the roller that the player is pushing.
GRIDCADE_NOINLINE Points Crush(State& state) {
  const Mover& roller = RollerAhead(state);
  Points points = CatchIntruder(state, roller);
  for (int index = 0; index < kFish; ++index) {
    const Fish& fish = state.fish[index];
    if (!fish.swims() || !state.level.Touch(roller, fish.body)) continue;
    const Points paid = state.crushes < kPaidCrushes ? kCrushPoints[state.crushes++] : 0;
    Note(state, EventKind::kFishCrushed, roller.at, paid);
    SendHome(state, index, kMinCrushedSteps, kMaxCrushedSteps);
    points += paid;
  }
  return points;
}

GRIDCADE_NOINLINE Points PushRoller(State& state) {
  Mover& player = state.player;
  Mover& roller = RollerAhead(state);
  roller.heading = player.heading;
  Points points = Crush(state);
  state.pushing = true;
  for (int cell = 0; cell < kPushCellsPerStep && state.pushing; ++cell) {
    player.at = roller.at;
    roller.at = state.level.maze.Neighbour(roller.at, roller.heading);
    points += Paint(state);
    points += Crush(state);
    state.pushing = FacesFreeRoller(state.level, player, roller.at);
  }
  return points;
}

Points MovePlayerAndPaint(State& state, Action action) {
  Mover& player = state.player;
  const unsigned exits = state.level.ExitsFor(player);
  if (!state.pushing) Steer(player, exits, action);
  if (FacesFreeRoller(state.level, player, RollerAhead(state).at)) return PushRoller(state);
  Walk(state.level.maze, player, exits);
  return Paint(state) + CatchIntruder(state, player);
}

// The fish that is nearer to the player leads, and the other comes from another side.
GRIDCADE_NOINLINE Direction ChooseAtJunction(State& state, int index, unsigned exits) {
  if (state.rng.Chance(1, kStrayOdds)) return RandomExit(exits, state.rng);
  const Level& level = state.level;
  const Mover& self = state.fish[index].body;
  const Fish& other = state.fish[1 - index];
  const int lag = Separation(level, self.at, state.player.at) -
                  Separation(level, other.body.at, state.player.at);
  const bool flanks = other.swims() && lag + index > 0;  // The first fish leads in a tie.
  const unsigned best = flanks ? FlankingExits(level, self, state.player, other.body)
                               : ChasingExits(level, self, state.player);
  return best != 0 ? FirstExit(best) : RandomExit(exits, state.rng);
}

// Moves a fish one cell if `moves`, which is too unpredictable to branch on.
void Swim(State& state, int index, bool moves) {
  Mover& body = state.fish[index].body;
  const unsigned exits = maze::Select(moves, state.level.ExitsAhead(body), 0);
  body.heading = HasSeveral(exits) ? ChooseAtJunction(state, index, exits)
                                   : FirstExit(maze::Select(moves, exits, ExitMask(body.heading)));
  Walk(state.level.maze, body, exits);
}

// Whether a fish has run into the player or a rolling roller, and so goes no further.
bool IsStopped(State& state, const Mover& fish) {
  return state.level.Touch(fish, state.player) ||
         (state.pushing && state.level.Touch(fish, RollerAhead(state)));
}

void MoveFish(State& state) {
  const int speed = FishSpeed(state);
  for (int index = 0; index < kFish; ++index) {
    Fish& fish = state.fish[index];
    const unsigned progress = fish.progress + speed * fish.swims();
    fish.progress = static_cast<uint8_t>(progress % kCellParts);
    fish.wait = static_cast<uint8_t>(fish.wait - !fish.swims());
    Swim(state, index, progress >= kCellParts);
    if (progress >= 2 * kCellParts && !IsStopped(state, fish.body)) Swim(state, index, true);
  }
}

GRIDCADE_NOINLINE void ReleaseIntruder(State& state) {
  const Cell home = state.level.homes[state.rng.Below(kFish)];
  state.intruder = {Emerging(state, home), kIntruderSteps, /*has_come=*/true};
}

void LeaveTracks(State& state) {
  const Spot spot = state.level.SpotOf(state.intruder.body);
  if (spot.IsIn(state.fresh) || spot.IsIn(state.tracks)) return;
  spot.RowIn(state.tracks) |= spot.bit();
  ++state.roads_left;
}

Points MoveIntruder(State& state) {
  Intruder& intruder = state.intruder;
  if (!intruder.has_come && 2 * state.roads_left <= state.roads) {
    ReleaseIntruder(state);
  } else if (intruder.present() && --intruder.steps_left % kIntruderStepsPerCell == 1) {
    LeaveTracks(state);
    const unsigned exits = state.level.ExitsAhead(intruder.body);
    intruder.body.heading = RandomExit(exits, state.rng);
    Walk(state.level.maze, intruder.body, exits);
  }
  return CatchIntruder(state, state.player);
}

bool IsCaught(const State& state) {
  for (const Fish& fish : state.fish) {
    if (state.level.Touch(fish.body, state.player) && fish.swims()) return true;
  }
  return false;
}

void LoseLife(State& state) {
  Note(state, EventKind::kPlayerCaught, state.player.at);
  state.status.LoseLife();
  if (!state.status.over()) StartLife(state);
}

void ClearStage(State& state) {
  Note(state, EventKind::kStageCleared, state.player.at);
  state.status.NextStage();
  StartStage(state);
}

}  // namespace

void Game::Reset(const Config& /*config*/, const Level& level, State& state) {
  state.level = level;
  StartStage(state);
}

// Contact is checked after each side moves, so nobody swaps through.
GRIDCADE_FLATTEN Points Game::Step(State& state, Action action) {
  BeginStep(state);
  Points points = MovePlayerAndPaint(state, action);
  if (state.roads_left == 0) {
    ClearStage(state);
    return points;
  }
  if (!IsCaught(state)) {
    MoveFish(state);
    points += MoveIntruder(state);
    if (state.pushing) points += Crush(state);
  }
  if (IsCaught(state)) LoseLife(state);
  return points;
}

}  // namespace gridcade::crush_roller
