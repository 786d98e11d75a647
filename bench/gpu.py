"""Times stepping on a GPU, from PyTorch and from JAX, beside Pgx. It needs a build with CUDA."""

import argparse
import itertools
import os
from typing import Any

import torch
from timing import Loop, interleaved, print_table

import gridcade

STEPS_A_TURN = 100


def torch_loop(game: str, num_envs: int, **options: Any) -> Loop:
    envs = gridcade.make_vec(game, num_envs, device="cuda", **options)
    envs.reset(seed=0)
    actions = itertools.cycle(torch.randint(len(envs.action_names), (257, num_envs), device="cuda"))

    def step() -> None:
        for _ in range(STEPS_A_TURN):
            envs.step(next(actions))
        torch.cuda.synchronize()

    for _ in range(5):  # Lets episodes drift out of step.
        step()
    return Loop(step, STEPS_A_TURN * num_envs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--num-envs", type=int, default=65_536)
    count = parser.parse_args().num_envs
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    from jax_loops import gymnax_game, pgx_game, scan_loop

    from gridcade.jax import make

    ways = {
        "PyTorch, `packed`": lambda game: torch_loop(game, count, obs="packed"),
        "PyTorch, `planes`": lambda game: torch_loop(game, count),
        "PyTorch, `sparse`": lambda game: torch_loop(game, count, obs="sparse"),
        "PyTorch, `packed`, a batch of 4,096": lambda game: torch_loop(game, 4096, obs="packed"),
        "`lax.scan`, `packed`": lambda g: scan_loop(gymnax_game(*make(g, obs="packed")), count),
    }
    games = gridcade.games()
    minatar = ("breakout", "asterix", "freeway", "seaquest", "space_invaders")
    loops: dict[Any, Loop] = {(way, game): ways[way](game) for way in ways for game in games}
    loops |= {game: scan_loop(pgx_game(game), count) for game in minatar}
    rates = {key: f"{rate.median / 1e6:,.0f}" for key, rate in interleaved(loops, 5, 0.05).items()}
    title = f"Million steps a second, {count:,} environments, {torch.cuda.get_device_name()}"
    print_table(title, ["", *games], [[way, *(rates[way, g] for g in games)] for way in ways])
    print_table("Pgx's MinAtar in `lax.scan`", minatar, [[rates[game] for game in minatar]])


if __name__ == "__main__":
    main()
