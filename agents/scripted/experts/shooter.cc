#include "agents/scripted/experts/shooter.h"

#include <array>
#include <utility>

#include "agents/scripted/experts/shmup.h"

namespace gridcade::shooter {
namespace {

constexpr int kStepsAhead = 7;
constexpr int kShotSteps = 9;  // How far it follows a shot.
using FlightPlanner = shmup::FlightPlanner<kWidth, kHeight, kStepsAhead>;

constexpr int kKillValue = 60;
// It is drawn to its start, where there is time and room to dodge, at this cost a cell and step.
constexpr int kColumnCost = 1;
constexpr int kRowCost = 2;

// The cells with an enemy that the shots in flight will miss, after each step.
using Forecast = std::array<Layer, kStepsAhead + kShotSteps>;

Forecast ForecastEnemies(const State& state, FlightPlanner& planner) {
  Forecast forecast;
  Enemies enemies = state.enemies;
  Shots shots = state.shots;
  const auto add_enemies = [&](Layer& layer) {
    for (int y = 0; y < kHeight; ++y) layer.rows[y] |= enemies.Row(y);
  };
  for (int step = 0; step < std::ssize(forecast); ++step) {
    if (step < kStepsAhead) add_enemies(planner.danger(step));
    enemies.Move((state.beat() + 1 + step) % kBeats);
    if (step < kStepsAhead) add_enemies(planner.danger(step));
    shots.Move(enemies, [&](Cell cell) { enemies.Remove(cell); });
    add_enemies(forecast[step]);
  }
  return forecast;
}

void RewardShots(const Forecast& forecast, int step, FlightPlanner& planner) {
  for (const int side : {-1, 0, 1}) {
    Layer cells;
    for (int flown = 0; flown < kShotSteps; ++flown) {
      shmup::AddFiringCells(cells, forecast[step + flown], flown, side * Drift(flown + 1),
                            planner.FirstRow(step));
    }
    // Later shots count for less, since earlier ones may take their targets.
    planner.Reward(step, cells, kKillValue / (1 + step / kReloadSteps));
  }
}

}  // namespace

Action Expert(const State& state, Stickiness stickiness) {
  FlightPlanner planner(state.ship.to, FlightPlanner::Attraction(kStart, kColumnCost, kRowCost));
  planner.Avoid(state.bullets);
  const Forecast forecast = ForecastEnemies(state, planner);
  for (int step = state.reload; step < kStepsAhead - 1; step += kReloadSteps) {
    RewardShots(forecast, step, planner);
  }
  return shmup::BestMove(std::move(planner).Solve(stickiness)) + shmup::kFire;
}

}  // namespace gridcade::shooter
