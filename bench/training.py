"""The measurements in docs/training.md and docs/levels.md. Run it with nothing else running.

Each run is kept in the folder, so a second call does only what is missing.
"""

import argparse
import cProfile
import itertools
import json
import os
import pstats
import re
import time
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

import gridcade
from gridcade.sb3 import make_vec_env
from gridcade.train import PPO as OurPPO
from gridcade.train import BitLinear, Checkpoint, Settings, train
from gridcade.train.curve import plot_curve, plot_references

MINUTES = 3
SEEDS = {game: [0] for game in gridcade.games()} | {"breakout": [0, 1, 2], "pacman": [0, 1, 2]}
SB3_ENVS = 8
LEVEL_STEPS = 5_000_000
UNSEEN_LEVELS = range(1_000_000, 2_000_000)


def ours(folder: Path, game: str, **arguments: Any) -> dict[str, Any]:
    if not (folder / "result.json").exists():
        train(game, folder, resume=folder.exists(), **arguments)
    return dict(json.loads((folder / "result.json").read_text()))


class Deadline(BaseCallback):
    def _on_training_start(self) -> None:
        self._end = time.perf_counter() + 60 * MINUTES

    def _on_step(self) -> bool:
        return time.perf_counter() < self._end


def sb3(file: Path, game: str, seed: int) -> dict[str, float]:
    """Default PPO with an MLP on the default observation. Its better policy counts."""
    if not file.exists():
        envs = VecNormalize(make_vec_env(game, SB3_ENVS), norm_obs=False)
        model = PPO("MlpPolicy", envs, seed=seed, device="cpu").learn(10**9, Deadline())
        mean = max(
            gridcade.evaluate(
                game, lambda obs, _, greedy=greedy: model.predict(obs, deterministic=greedy)[0]
            ).mean
            for greedy in (True, False)
        )
        file.write_text(json.dumps({"mean": mean, "steps": model.num_timesteps}))
    return dict(json.loads(file.read_text()))


def best_probe(game: str) -> float:
    actions = range(len(gridcade.make(game).action_names))
    cycles = [cycle for length in (1, 2, 3) for cycle in itertools.product(actions, repeat=length)]
    return max(gridcade.evaluate(game, f"cycle:{','.join(map(str, c))}").mean for c in cycles)


def measure_ours(runs: Path) -> None:
    figure = Figure(figsize=(10, 5.6), layout="constrained")
    panels = figure.subplots(2, 3).ravel()
    for (game, seeds), axes in zip(SEEDS.items(), panels, strict=False):
        for seed in seeds:
            result = ours(runs / f"{game}-{seed}", game, minutes=MINUTES, seed=seed)
            plot_curve(axes, Checkpoint.load(runs / f"{game}-{seed}").log, f"seed {seed}")
            keys = ("mean", "random", "expert", "steps", "samples_per_second")
            print(game, seed, {key: round(result[key], 1) for key in keys}, flush=True)
        plot_references(axes, result)
    panels[-1].axis("off")
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center")
    figure.savefig(runs / "training.png", dpi=90)


def measure_sb3(runs: Path) -> None:
    for game in ("breakout", "pacman"):
        print(game, "best probe", best_probe(game))
        for seed in SEEDS[game]:
            print(game, seed, "SB3", sb3(runs / f"sb3-{game}-{seed}.json", game, seed), flush=True)


def measure_levels(runs: Path) -> None:
    for count in (10, 1000):
        folder = runs / f"pacman-{count}-levels"
        ours(folder, "pacman", steps=LEVEL_STEPS, levels=range(count))
        for levels in (range(count), UNSEEN_LEVELS):
            print(
                count, levels, gridcade.evaluate("pacman", folder, 1000, levels=levels), flush=True
            )


def measure_profile(runs: Path) -> None:
    """Samples a second with each choice undone, and where the time goes with none undone."""
    torch.set_num_threads(1)

    def rate(updates: int, **options: Any) -> float:
        learner = OurPPO("pacman", Settings(), 0, obs="packed", **options)
        start = time.perf_counter()
        for _ in range(updates):
            learner.collect()
            learner.learn(0)
        return updates * learner.actions.numel() / (time.perf_counter() - start)

    with cProfile.Profile() as profile:
        rate(20, view=15)
    stats: Any = pstats.Stats(profile)
    seconds = {name: times[3] for (_, _, name), times in stats.stats.items()}
    for name in seconds:
        if re.search(r"^collect$|^learn$|_native\.(step_into|sum_rows|add_to_rows)", name):
            print(f"{name}: {seconds[name] / (seconds['collect'] + seconds['learn']):.0%}")
    print(f"bits, view 15: {rate(10, view=15):,.0f}")
    print(f"bits, whole field: {rate(6):,.0f}")
    torch.set_num_threads(os.cpu_count() or 1)
    with mock.patch.object(BitLinear, "forward", BitLinear.dense):
        print(f"dense, view 15: {rate(2, view=15):,.0f}")
        print(f"dense, whole field: {rate(1):,.0f}")


def main() -> None:
    parts = {
        "ours": measure_ours,
        "sb3": measure_sb3,
        "levels": measure_levels,
        "profile": measure_profile,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=Path, default=Path("runs"), metavar="FOLDER")
    arguments = parser.parse_args()
    arguments.runs.mkdir(parents=True, exist_ok=True)
    parts[arguments.part](arguments.runs)


if __name__ == "__main__":
    main()
