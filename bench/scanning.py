"""Times `gridcade.jax` inside `lax.scan` on the CPU, beside the NumPy batch, gymnax and Pgx."""

import dataclasses
from typing import Any

import gymnax
import jax
import ours
from jax_loops import gymnax_game, pgx_game, scan_loop
from timing import Loop, interleaved, print_table

import gridcade
import gridcade.jax


def scanned(game: str, on_host: bool = False, **options: Any) -> Loop:
    env, params = gridcade.jax.make(game, **options)
    if on_host:
        env._call = dataclasses.replace(env._call, platforms=())
    return scan_loop(gymnax_game(env, params), ours.NUM_ENVS)


def main() -> None:
    jax.config.update("jax_platforms", "cpu")
    games, one_thread = gridcade.games(), {"obs": "packed", "num_threads": 1}
    ways = {
        "the NumPy batch": lambda game: ours.random_play(game, **one_thread),
        "`lax.scan`": lambda game: scanned(game, **one_thread),
        "`lax.scan`, through the host callback": lambda game: scanned(game, True, **one_thread),
        "the NumPy batch, default threads": lambda game: ours.random_play(game, obs="packed"),
        "`lax.scan`, default threads": lambda game: scanned(game, obs="packed"),
    }
    breakouts = {
        "Gridcade, planes": scanned("breakout"),
        "gymnax": scan_loop(gymnax_game(*gymnax.make("Breakout-MinAtar")), ours.NUM_ENVS),
        "Pgx": scan_loop(pgx_game("breakout"), ours.NUM_ENVS),
    }
    loops = {(way, game): make(game) for way, make in ways.items() for game in games}
    rates = interleaved(loops | breakouts, 9, 0.12)
    rows = [[way, *(f"{rates[way, game].nanoseconds:,.0f}" for game in games)] for way in ways]
    print_table("Nanoseconds for a step with `packed`", ["", *games], rows)
    rows = [
        [name, f"{loop.obs_bytes:,}", f"{rates[name].median / 1e6:.1f}"]
        for name, loop in breakouts.items()
    ]
    print_table("Breakout in `lax.scan`", ["", "observation bytes", "M steps/s"], rows)


if __name__ == "__main__":
    main()
