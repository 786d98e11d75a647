"""The measurements in docs/training.md and docs/levels.md. Run it with nothing else running.

Each run is kept in the folder, so a second call does only what is missing.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

import gridcade
from gridcade.train import Checkpoint
from gridcade.train.curve import plot_curve, plot_references

SEEDS = (0, 1, 2)  # The defaults were tuned on seeds from 100 up.
SPEED_MINUTES = 0.1
UNSEEN_LEVELS = range(1_000_000, 2_000_000)


def run(folder: Path, game: str, words: str) -> dict[str, Any]:
    """The result of `gridcade train`, with its normalised score and the process's peak memory."""
    memory = folder / "megabytes"
    if not (folder / "result.json").exists():
        command = [sys.executable, "-m", "gridcade", "train", game, "-o", folder, *words.split()]
        resume = ["--resume"] if list(folder.glob("checkpoint.*")) else []
        process = subprocess.Popen([*command, *resume], stdout=sys.stderr)
        memory.write_text(str(os.wait4(process.pid, 0)[2].ru_maxrss / 1024))
    result: dict[str, Any] = json.loads((folder / "result.json").read_text())
    normalised = (result["mean"] - result["random"]) / (result["expert"] - result["random"])
    return {**result, "normalised": normalised, "megabytes": float(memory.read_text())}


def report(label: str, results: list[dict[str, Any]]) -> float:
    scores = ", ".join(f"{result['mean']:,.0f}" for result in results)
    normalised = statistics.mean(result["normalised"] for result in results)
    speed = statistics.mean(result["samples_per_second"] for result in results)
    memory = max(result["megabytes"] for result in results)
    print(
        f"| {label} | {scores} | {normalised:.2f} | {speed:,.0f}/s | {memory:.0f} MB |", flush=True
    )
    return float(normalised)


def measure_scores(runs: Path, games: list[str]) -> None:
    figure = Figure(figsize=(11, 6), layout="constrained")
    panels = figure.subplots(2, 3).ravel()
    normalised = []
    for game, axes in zip(games, panels, strict=False):
        results = []
        for seed in SEEDS:
            results.append(run(runs / f"{game}-{seed}", game, f"--minutes 3 --seed {seed}"))
            plot_curve(axes, Checkpoint.load(runs / f"{game}-{seed}").log, f"seed {seed}")
        plot_references(axes, results[0])
        normalised.append(report(game, results))
    print(f"mean normalised score: {statistics.mean(normalised):.3f}")
    panels[-1].axis("off")
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center")
    figure.savefig(runs / "training.png", dpi=90)


def measure_ten_minutes(runs: Path, games: list[str]) -> None:
    for game in games:
        report(game, [run(runs / f"{game}-ten", game, "--minutes 10")])


def measure_imitation(runs: Path, games: list[str]) -> None:
    for game in games:
        report(game, [run(runs / f"{game}-imitation", game, "--minutes 3 --param imitation=0.3")])


def measure_levels(runs: Path, games: list[str]) -> None:
    for count in (10, 1000):
        folder = runs / f"pacman-{count}-levels"
        run(folder, "pacman", f"--minutes 1.5 --set levels=0:{count}")
        for levels in (range(count), UNSEEN_LEVELS):
            print(
                count, levels, gridcade.evaluate("pacman", folder, 1000, levels=levels), flush=True
            )


def measure_speed(runs: Path, games: list[str]) -> None:
    ways = {"two": "--threads 2", "one": "--threads 1", "torch": "--learner torch"}
    for game in games:
        for name, words in ways.items():
            folder = runs / f"{game}-speed-{name}"
            report(f"{game}, {words}", [run(folder, game, f"--minutes {SPEED_MINUTES} {words}")])


def main() -> None:
    parts = {
        "scores": measure_scores,
        "ten-minutes": measure_ten_minutes,
        "imitation": measure_imitation,
        "levels": measure_levels,
        "speed": measure_speed,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("games", nargs="*", default=gridcade.games())
    parser.add_argument("--runs", type=Path, default=Path("runs"), metavar="FOLDER")
    arguments = parser.parse_args()
    arguments.runs.mkdir(parents=True, exist_ok=True)
    parts[arguments.part](arguments.runs, arguments.games)


if __name__ == "__main__":
    main()
