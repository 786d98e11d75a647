#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "envs/minatar/minatar.h"

namespace gridcade::minatar_freeway {

using namespace minatar;

inline constexpr std::string_view kRules = R"(
Freeway. The field is 10 x 10 cells. The chicken starts in the bottom row of column 4, and can move
up or down once in three steps. Reaching the top row pays 1, puts it back at the bottom, and gives
every car a new speed and heading.

Rows 1 to 8 have a car each, which wraps round the sides. A car's trail is the cell behind it, and
shows its slowness, from 1 to 5: the car waits that many steps between two moves. A car that hits the
chicken sends it back to the bottom. The game ends in step 2,501.
)";

enum Channel : uint8_t { kChickenChannel, kCarChannel, kFirstTrailChannel };
inline constexpr std::array<Named, 7> kChannels = {{
    {"chicken", "the player", PlaneKind::kPlayer, role::kPlayer, '@'},
    {"car", "cars", PlaneKind::kTracked, role::kThreats, 'X'},
    {"speed1", "trails of cars that move every 2 steps", PlaneKind::kTracked, 0, '1'},
    {"speed2", "trails of cars that move every 3 steps", PlaneKind::kTracked, 0, '2'},
    {"speed3", "trails of cars that move every 4 steps", PlaneKind::kTracked, 0, '3'},
    {"speed4", "trails of cars that move every 5 steps", PlaneKind::kTracked, 0, '4'},
    {"speed5", "trails of cars that move every 6 steps", PlaneKind::kTracked, 0, '5'},
}};

enum ObjectKind : uint8_t { kChickenObject = 1, kCarObject };
inline constexpr std::array<Named, 2> kObjectKinds = {{
    {"chicken", "the steps that it must still wait"},
    {"car", "its heading times the steps between two of its moves"},
}};

inline constexpr int kColumn = 4;  // The chicken's.
inline constexpr int kWaitSteps = 3;
inline constexpr int kMaxSlowness = 5;
inline constexpr int kEpisodeSteps = 2501;

// The column that is `by` cells, from -1 to 1, to the right of `x`, round the sides.
constexpr int8_t Wrapped(int8_t x, int8_t by) {
  const auto moved = static_cast<int8_t>(x + by);
  return static_cast<int8_t>(moved < 0 ? kLast : moved > kLast ? 0 : moved);
}

// One entry for each lane.
struct Cars {
  std::array<int8_t, kLanes> x{};
  std::array<int8_t, kLanes> heading{};
  std::array<int8_t, kLanes> slowness{};
  std::array<int8_t, kLanes> timer{};

  constexpr bool Block(int y) const {
    return y >= kFirstLane && y <= kLastLane && x[y - kFirstLane] == kColumn;
  }

  constexpr void Deal(Rng& rng) {
    for (int8_t& one : slowness) one = static_cast<int8_t>(rng.Between(1, kMaxSlowness));
    for (int8_t& one : heading) one = Coin(rng) ? -1 : 1;
    timer = slowness;
  }

  constexpr void Drive() {
    for (int lane = 0; lane < kLanes; ++lane) {
      const int moves = timer[lane] == 0;
      x[lane] = Wrapped(x[lane], static_cast<int8_t>(moves * heading[lane]));
      timer[lane] = static_cast<int8_t>(timer[lane] + moves * (slowness[lane] + 1) - 1);
    }
  }

  void Fields(auto& field) {
    field("x", x, 0, kLast);
    field("heading", heading, -1, 1);
    field("slowness", slowness, 1, kMaxSlowness);
    field("timer", timer, 0, kMaxSlowness);
  }
};

inline constexpr std::array<Named, 1> kCauses = {{
    {"time", "the time ran out"},
}};

struct State : Progress {
  int8_t row = kLast;  // The chicken's.
  int8_t wait_timer = kWaitSteps;
  Cars cars;

  void Fields(auto& field) {
    Progress::Fields(field);
    field("row", row, 1, kLast);
    field("wait_timer", wait_timer, 0, kWaitSteps);
    field("cars", cars);
  }
};

inline void SetUp(State& state) { state.cars.Deal(state.rng); }

inline Outcome Play(State& state, Action action) {
  Outcome outcome;
  if ((Down(action) != 0) & (state.wait_timer == 0)) {
    state.wait_timer = kWaitSteps;
    state.row = static_cast<int8_t>(std::min(state.row + Down(action), kLast));
  }
  if (state.row == 0) {
    outcome.points = 1;
    state.row = kLast;
    state.cars.Deal(state.rng);
  }
  if (state.cars.Block(state.row)) state.row = kLast;
  state.cars.Drive();
  if (state.cars.Block(state.row)) state.row = kLast;
  Tick(state.wait_timer);
  outcome.fatal = state.status.steps % kEpisodeSteps == 0;
  return outcome;
}

struct Game : GameBase<State> {
  static constexpr Description kDescription = Describe({
      .name = "minatar_freeway",
      .title = "MinAtarFreeway",
      .summary = "Cross eight lanes of traffic as often as you can",
      .channels = kChannels,
      .rules = kRules,
      .object_kinds = kObjectKinds,
      .causes = kCauses,
      .display_title = "MinAtar Freeway",
      .minimal_actions = kSomeActions<kNoop, kUp, kDown>,
  });

  static constexpr FieldShape FieldOf(const State& /*state*/) {
    return {.width = kSide, .height = kSide, .wraps_x = true};
  }

  static void Observe(const State& state, auto& out) {
    const Cars& cars = state.cars;
    out.Cell(kChickenChannel, kColumn, state.row);
    for (int lane = 0; lane < kLanes; ++lane) {
      const int behind = Wrapped(cars.x[lane], static_cast<int8_t>(-cars.heading[lane]));
      out.Cell(kCarChannel, cars.x[lane], kFirstLane + lane);
      out.Cell(kFirstTrailChannel + cars.slowness[lane] - 1, behind, kFirstLane + lane);
    }
    out.Focus(kColumn, state.row);
  }

  static int ObjectRows(const FieldShape& field);
  static void ListObjects(const State& state, ObjectWriter& out);
};

}  // namespace gridcade::minatar_freeway
