#include "agents/scripted/experts/twinbee.h"

#include <algorithm>
#include <array>
#include <utility>

#include "agents/scripted/experts/shmup.h"
#include "envs/twinbee/weapons.h"

namespace gridcade::twinbee {
namespace {

constexpr int kStepsAhead = 8;
constexpr int kShotSteps = 8;  // How far it follows a shot.
using FlightPlanner = shmup::FlightPlanner<kWidth, kHeight, kStepsAhead>;

constexpr int kHitValue = 40;
constexpr int kCatchValue = 60;
constexpr int kWrongBellValue = -150;
// It stops to bomb if that is worth at most this much less than its best move.
constexpr int kBombValue = 60;

constexpr int kJuggleRows = 3;               // It juggles from at least this far below a bell,
constexpr int kLastJuggleRow = kHeight - 4;  // and takes any bell that has fallen lower than this.
constexpr int kBossRange = 7;
constexpr int kBossLeadSteps = 4;

// What each column and each row between the ship and its goal costs in a step.
struct Urgency {
  int per_column;
  int per_row;
};
constexpr Urgency kCatching = {8, 4};
constexpr Urgency kJuggling = {12, 3};
constexpr Urgency kHunting = {3, 2};
constexpr Urgency kCruising = {1, 1};

FlightPlanner::ValueMap HeadFor(Cell goal, Urgency urgency) {
  return FlightPlanner::Attraction(goal, urgency.per_column, urgency.per_row);
}

Cell PostBelow(Cell target) { return {target.x, std::max(target.y + kJuggleRows, kHeight / 2)}; }

Colour WantedColour(const State& state) {
  if (!state.twin_gun) return Colour::kWhite;
  if (state.options < kMaxOptions) return Colour::kGreen;
  return state.shield ? Colour::kYellow : Colour::kRed;
}

// Whether a bell is one to catch, once it has taken those of `shots` that are on their way to it.
bool IsRipe(const State& state, Bell bell, const Layer& shots) {
  const Cell cell = bell.body.cell();
  for (int y = cell.y; y < kHeight; ++y) bell.hits += shots.Has({cell.x, y});
  bell.hits %= kColours * kHitsPerColour;
  return bell.colour() == WantedColour(state) ||
         (bell.colour() == Colour::kGreen && state.options < kMaxOptions);
}

bool ShouldCatch(const State& state, const Bell& bell) {
  return IsRipe(state, bell, state.shots) || bell.body.cell().y > kLastJuggleRow;
}

FlightPlanner::ValueMap Errand(const State& state) {
  if (!state.bells.empty()) {
    const Bell& lowest = *std::max_element(state.bells.begin(), state.bells.end(),
                                           [](Bell a, Bell b) { return a.body.y < b.body.y; });
    const Cell cell = lowest.body.cell();
    return ShouldCatch(state, lowest) ? HeadFor(cell, kCatching)
                                      : HeadFor(PostBelow(cell), kJuggling);
  }
  if (state.boss.present()) {
    Mover boss = state.boss.body;
    for (int step = 0; step < kBossLeadSteps; ++step) boss = BossCourse(boss).After(1);
    return HeadFor(boss.cell() + Cell(0, kBossRange), kHunting);
  }
  for (const Cell cloud : state.clouds) {
    if (cloud.y <= kLastJuggleRow) return HeadFor(PostBelow(cloud), kHunting);
  }
  for (const Cell turret : state.turrets) {
    const Cell post = turret + Cell(0, kBombRange + kBlastReach);
    if (state.bomb.steps == 0 && post.y <= kHeight) return HeadFor(post, kHunting);
  }
  return HeadFor(kStart, kCruising);
}

// The cells that are worth shooting at, after each step.
using Forecast = std::array<Layer, kStepsAhead + kShotSteps>;

void ForecastEnemies(const State& state, Forecast& targets, FlightPlanner& planner) {
  for (Enemy enemy : state.enemies) {
    for (int step = 0; step < std::ssize(targets) && Contains(kField, enemy.body.cell()); ++step) {
      const Cell from = enemy.body.cell();
      enemy.body = enemy.course().After(1);
      Steer(enemy, state.formations[enemy.formation]);
      const Cell to = enemy.body.cell();
      if (step < kStepsAhead) planner.Avoid(step, {from, to});
      if (Contains(kField, to)) targets[step].Add(to);
    }
  }
}

void AddBoss(Layer& layer, Cell boss) {
  for (int y = BossTopRow(boss); y <= boss.y; ++y) layer.AddSpan({boss.x, y}, kBossReach);
}

void ForecastBoss(Mover boss, Forecast& targets, FlightPlanner& planner) {
  for (int step = 0; step < std::ssize(targets); ++step) {
    if (step < kStepsAhead) AddBoss(planner.danger(step), boss.cell());
    boss = BossCourse(boss).After(1);
    if (step < kStepsAhead) AddBoss(planner.danger(step), boss.cell());
    targets[step].AddSpan(boss.cell(), kBossReach);
  }
}

void RewardShots(const State& state, const Forecast& targets, FlightPlanner& planner) {
  for (int step = state.reload; step < kStepsAhead; step += kReloadSteps) {
    Layer cells;
    for (int flown = 0; flown < kShotSteps; ++flown) {
      shmup::AddFiringCells(cells, targets[step + flown], flown);
    }
    // Later shots count for less, since earlier ones may take their targets.
    planner.Reward(step, cells, kHitValue / (1 + step / kReloadSteps));
  }
}

void RewardBells(const State& state, FlightPlanner& planner) {
  for (Bell bell : state.bells) {
    const int value = ShouldCatch(state, bell) ? kCatchValue : kWrongBellValue;
    for (int step = 0; step < kStepsAhead && Contains(kField, bell.body.cell()); ++step) {
      planner.Reward(step, bell.body.cell(), value);
      Move(bell);
      planner.Reward(step, bell.body.cell(), value);
    }
  }
}

// Whether firing with this move would turn a ripe bell to another colour.
bool SpoilsBell(const State& state, Action move) {
  if (state.bells.empty() || state.reload > 0) return false;
  State fired = state;
  fired.history.Push(shmup::Fly(kField, state.ship(), shmup::DirectionOf(move)).to);
  FireGuns(fired);
  return std::any_of(state.bells.begin(), state.bells.end(), [&](const Bell& bell) {
    return IsRipe(state, bell, state.shots) && !IsRipe(state, bell, fired.shots);
  });
}

// The mark and the turrets scroll together, so a bomb hits what is near its mark when it is let go.
bool CanBomb(const State& state) {
  const Cell scroll = {0, state.beat == kBeats - 1};
  return state.bomb.steps == 0 &&
         std::any_of(state.turrets.begin(), state.turrets.end(), [&](Cell turret) {
           return Distance(turret + scroll, BombMark(state.ship())) <= kBlastReach;
         });
}

}  // namespace

Action Expert(const State& state, Stickiness stickiness) {
  FlightPlanner planner(state.ship(), Errand(state));
  Forecast targets;
  planner.Avoid(state.bullets);
  ForecastEnemies(state, targets, planner);
  if (state.boss.present()) ForecastBoss(state.boss.body, targets, planner);
  RewardShots(state, targets, planner);
  RewardBells(state, planner);

  const shmup::MoveValues values = std::move(planner).Solve(stickiness);
  const Action move = shmup::BestMove(values);
  if (CanBomb(state) && values[shmup::kNoop] + kBombValue >= values[move]) return kBomb;
  return SpoilsBell(state, move) ? move : move + shmup::kFire;
}

}  // namespace gridcade::twinbee
