"""Trains on each game with several seeds, as Ray tasks. Needs ``gridcade[ray,train]``.

Give the cluster's address as the argument. Without one, Ray starts on this machine. A run's files
are written by the node that trains it, so on a cluster use a folder that the nodes share.
"""

import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

import ray

import gridcade


def run(game: str, seed: int, folder: Path, steps: int) -> float:
    from gridcade.train import train  # Only the workers need PyTorch.

    train(game, folder, steps=steps, seed=seed)
    return gridcade.evaluate(game, folder).mean


def main(
    address: str = "local",
    folder: Path = Path("runs/sweep"),
    games: Sequence[str] = tuple(gridcade.games()),
    seeds: Sequence[int] = (0, 1, 2),
    steps: int = 2_000_000,
) -> dict[str, list[float]]:
    folder = folder.resolve()
    with ray.init(address):
        # No retries, since `train` refuses the folder that a first try has left.
        task = ray.remote(run).options(num_cpus=1, max_retries=0)
        tasks = {
            game: [task.remote(game, seed, folder / f"{game}-{seed}", steps) for seed in seeds]
            for game in games
        }
        scores = {game: ray.get(runs) for game, runs in tasks.items()}
    for game, means in scores.items():
        print(f"{game}: mean score {statistics.mean(means):.0f} over {len(means)} seeds")
    return scores


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "local")
