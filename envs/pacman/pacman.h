// Pac-Man. The player moves a cell a step until a wall stops it, and turns only where the cell has
// that exit. A dot pays 10 and an energizer 50. Fruit appears twice a stage, for a while. When the
// last dot goes, the maze is refilled for the next stage.
//
// Four ghosts leave their house one by one, and a ghost's touch costs a life. On entering a cell a
// ghost picks the exit nearest its target, never the way back; one time in eight it picks at
// random. Ghosts scatter to the corners and chase the player by turns, and turn back at each
// change. They are slow in tunnels, and gain speed with each stage until they outrun the player.
//
// An energizer turns back the ghosts that are in the maze and frightens them. They then wander at
// half speed, and pay 200, 400, 800 and 1,600 when eaten. An eaten ghost goes home and starts over.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "envs/core/game.h"
#include "envs/pacman/difficulty.h"
#include "envs/pacman/state.h"

namespace gridcade::pacman {

inline constexpr Points kDotPoints = 10;
inline constexpr Points kEnergizerPoints = 50;
inline constexpr Points kFirstGhostPoints = 200;  // Doubles with each ghost on one energizer.

enum : Action { kNoop, kUp, kLeft, kDown, kRight };
using maze::kActions;

enum Channel : uint8_t {
  kExitUpChannel,
  kExitLeftChannel,
  kExitDownChannel,
  kExitRightChannel,
  kDotsChannel,
  kEnergizersChannel,
  kFruitChannel,
  kPlayerChannel,
  kPlayerNextChannel,
  kGhostsChannel,
  kFrightenedChannel,
  kHarmlessChannel,
  kGhostsNextChannel,
};
inline constexpr std::array<Named, 13> kChannels = {{
    {"exit_up", "cells with an exit north", PlaneKind::kTerrain},
    {"exit_left", "cells with an exit west", PlaneKind::kTerrain},
    {"exit_down", "cells with an exit south", PlaneKind::kTerrain},
    {"exit_right", "cells with an exit east", PlaneKind::kTerrain},
    {"dots", "dots not yet eaten, energizers included", PlaneKind::kMany},
    {"energizers", "energizers not yet eaten", PlaneKind::kFew},
    {"fruit", "the fruit, while it is there", PlaneKind::kFew},
    {"player", "the player's cell", PlaneKind::kPlayer},
    {"player_next", "where the player will be after a step with no turn", PlaneKind::kSwarm},
    {"ghosts", "ghosts that hunt, or are leaving the house", PlaneKind::kFew},
    {"frightened", "ghosts that can be eaten", PlaneKind::kFew},
    {"harmless", "ghosts that have been eaten, or wait at home", PlaneKind::kFew},
    {"ghosts_next", "the cell that each hunting or frightened ghost will enter next",
     PlaneKind::kFew},
}};

// By Mode.
inline constexpr std::array<Channel, 5> kGhostChannels = {
    kGhostsChannel, kFrightenedChannel, kHarmlessChannel, kHarmlessChannel, kGhostsChannel};

enum Gauge : uint8_t {
  kLivesGauge,
  kFrightGauge,
  kScatterGauge,
  kFruitGauge,
  kDotsGauge,
  kSpeedGauge,
};
inline constexpr std::array<Named, 6> kGauges = {{
    {"lives", "lives left, the one in play included"},
    {"fright", "steps until frightened ghosts hunt again"},
    {"scatter", "steps until the ghosts chase; empty while they do"},
    {"fruit", "steps until the fruit goes"},
    {"dots", "the share of the stage's dots that is left"},
    {"speed", "how much speed the ghosts have gained since stage 1"},
}};

inline constexpr std::array<IntOption, 1> kOptions = {{
    {"ghosts", "how many ghosts there are", kMaxGhosts, 1, kMaxGhosts},
}};

struct Game {
  using State = pacman::State;
  using Level = pacman::Level;
  struct Config {
    int ghosts;
  };

  static constexpr Description kDescription = {
      .name = "pacman",
      .title = "PacMan",
      .summary = "Eat every dot in a maze while four ghosts hunt you",
      .rules_version = 0,
      .default_lives = 3,
      .actions = kActions,
      .channels = kChannels,
      .gauges = kGauges,
      .options = kOptions,
  };

  static constexpr FieldShape kStandardField = {21,
                                                24};  // Of the built-in and the generated mazes.

  static Config Configure(const GameOptions& options);
  static void Reset(const Config& config, const Level& level, State& state);
  static Points Step(State& state, Action action);
  static void Check(const State& state);
  static constexpr FieldShape FieldOf(const State& state) {
    const Level& level = state.level;
    return {level.maze.width, level.maze.height, level.wraps_x, level.wraps_y};
  }

  static std::string_view BuiltInLevel();
  static Level ParseLevel(std::string_view text);
  static std::string FormatLevel(const Level& level);
  static Level GenerateLevel(uint64_t number);

  static void Observe(const State& state, auto& out) {
    const Level& level = state.level;
    const auto show = [&](Channel channel, Cell cell) { out.Cell(channel, cell.x, cell.y); };
    // What is absent is shown as the player once more, which costs less than a branch.
    const auto show_if = [&](bool present, Channel channel, Cell cell) {
      show(static_cast<Channel>(maze::Select(present, channel, kPlayerChannel)),
           maze::Select(present, cell, state.player.at));
    };

    maze::ObserveExits(level.maze, kExitUpChannel, out);
    out.Rows(kDotsChannel, state.dots.rows);
    for (int index = 0; index < level.num_energizers; ++index) {
      show_if((state.energizers_left >> index) & 1, kEnergizersChannel, level.energizers[index]);
    }
    if (state.fruit_steps > 0) show(kFruitChannel, level.fruit);

    show(kPlayerChannel, state.player.at);
    show(kPlayerNextChannel, maze::Ahead(level.maze, state.player));
    for (const Ghost& ghost : state.ghosts_in_game()) {
      show(kGhostChannels[static_cast<int>(ghost.mode)], ghost.body.at);
      show_if(ghost.roams(), kGhostsNextChannel, level.maze.Neighbour(ghost.body.at, ghost.next));
    }

    out.Gauge(kLivesGauge, state.status.lives, kMaxLives);
    out.Gauge(kFrightGauge, state.fright_steps, kMaxFrightSteps);
    out.Gauge(kScatterGauge, state.scattering() * state.phase_steps, kPhaseSteps.front());
    out.Gauge(kFruitGauge, state.fruit_steps, kFruitSteps);
    out.Gauge(kDotsGauge, state.dots_left, level.num_dots);
    out.Gauge(kSpeedGauge, HuntingSpeed(state.status.stage) - kFirstSpeed, kTopSpeed - kFirstSpeed);
    out.Focus(state.player.at.x, state.player.at.y);
  }
};

static_assert(AnyGame<Game>);

}  // namespace gridcade::pacman
