"""A curriculum over stages: games start later as the player masters the earlier ones.

The expert stands in for your learner, which would take its place in the loop.
"""

import sys

import numpy as np

import gridcade

NUM_ENVS, GAMES_TO_JUDGE, PASS_RATE = 64, 32, 0.7


def main(game: str = "pacman", steps: int = 5000) -> int:
    """Returns the latest stage that it has opened."""
    envs = gridcade.make_vec(
        game,
        NUM_ENVS,
        obs="sparse",
        start_stage=range(1, 2),
        lives=1,
        max_episode_steps=600,
        autoreset_mode="SameStep",
    )
    player = gridcade.Agent("expert", envs, seed=0)
    envs.reset(seed=0)
    frontier, passed = 1, []
    for step in range(steps):
        info = envs.step(player.act())[4]
        if "final_info" not in info:
            continue
        final = info["final_info"]
        at_frontier = info["_final_info"] & (final["start_stage"] == frontier)
        passed += (final["stage"][at_frontier] > frontier).tolist()
        if len(passed) < GAMES_TO_JUDGE:
            continue
        if np.mean(passed) >= PASS_RATE:
            frontier += 1
            # Half of the games start at the frontier, and the rest keep earlier stages fresh.
            envs.set_options(start_stage=[*range(1, frontier), *[frontier] * (frontier - 1)])
            print(f"step {step}: {np.mean(passed):.0%} passed, so stage {frontier} is open")
        passed = []
    return frontier


if __name__ == "__main__":
    main(*sys.argv[1:2])
