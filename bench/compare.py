"""Measures Gridcade and its peers in one run, through Python, and prints Markdown tables.

Run it with nothing else running. It installs the peers into .venv-peers on first use.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
from pathlib import Path
from typing import Any

import ours
import scaling
from timing import interleaved, print_table, single_loop

import gridcade

ROOT = Path(__file__).parents[1]
PACKAGES = ["pgx", "pgx-minatar", "gymnax", "minatar", "envpool", "ale-py"]
FORMATS = ("packed", "planes", "sparse", "rgb")
GAMES = gridcade.games()


class RemoteLoop:
    """A loop in the peers' process."""

    def __init__(self, worker: Any, name: str) -> None:
        self._worker, self._name = worker, name
        self.about = self._ask(0.01)

    def rate(self, seconds: float) -> float:
        return float(self._ask(seconds)["rate"])

    def _ask(self, seconds: float) -> dict[str, Any]:
        print(json.dumps([self._name, seconds]), file=self._worker.stdin, flush=True)
        return dict(json.loads(self._worker.stdout.readline()))


def install_peers(folder: Path) -> Path:
    if not (folder / "pyvenv.cfg").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    python = folder / "bin" / "python"
    for package in PACKAGES:  # One by one: a peer that won't install is reported as not run.
        subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=False)
    return python


def our_loops() -> dict[Any, Any]:
    loops: dict[Any, Any] = {}
    for game in GAMES:
        for obs in FORMATS:
            loops[game, obs, 1] = ours.random_play(game, obs=obs, num_threads=1)
        for obs in ("packed", "planes"):
            loops[game, obs, None] = ours.random_play(game, obs=obs)
        loops[game, "fill"] = ours.fill(loops[game, "planes", 1].obs_bytes)
        loops[game, "expert"] = ours.expert_play(game, obs="packed", num_threads=1)
        loops[game, "single"] = single_loop(gridcade.make(game))
        if game in ("breakout", "crush_roller", "pacman"):
            options = {"obs": "packed", "num_threads": 1, "levels": range(1000)}
            loops[game, "levels"] = ours.random_play(game, **options)
    return loops


def print_comparison(loops: dict[Any, Any], peers: dict[str, RemoteLoop], rates: Any) -> None:
    def speed(key: Any) -> list[str]:
        return [f"{rates[key].median / 1e6:,.3f}", f"{rates[key].spread:.0%}"]

    rows = []
    for game in GAMES:
        for obs in ("packed", "planes"):
            key, name = (game, obs, None), f"Gridcade {game}, {obs}"
            rows.append([name, ours.NUM_ENVS, f"{loops[key].obs_bytes:,}", 1, *speed(key)])
    for name, peer in peers.items():
        about = peer.about
        if "error" not in about:
            sizes = about["num_envs"], f"{about['obs_bytes']:,}", about["frames_per_step"]
            rows.append([f"{name} ({about['version']})", *sizes, *speed(name)])
    header = ["suite and game", "batch", "observation bytes", "frames a step", "M steps/s", "±"]
    print_table("Beside other suites", header, rows)
    for name, peer in peers.items():
        if "error" in peer.about:
            print(f"\n{name} did not run: {peer.about['error']}")


def print_costs(rates: Any) -> None:
    def cost(*key: Any) -> float:
        return float(rates[key].nanoseconds)

    measures = {
        **{f"`{obs}`": lambda g, obs=obs: f"{cost(g, obs, 1):,.0f}" for obs in FORMATS},
        "`packed`, with the expert's actions": lambda g: f"{cost(g, 'expert'):,.0f}",
        "`packed`, on 1,000 generated levels": lambda g: (
            f"{cost(g, 'levels'):,.0f}" if (g, "levels") in rates else "-"
        ),
        "`planes`, a single environment with no batch": lambda g: f"{cost(g, 'single'):,.0f}",
        "only filling as many bytes as `planes` has": lambda g: f"{cost(g, 'fill'):,.0f}",
    }
    rows = [[name, *map(measure, GAMES)] for name, measure in measures.items()]
    print_table("Nanoseconds for a step on one thread", ["", *GAMES], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--peers", type=Path, default=ROOT / ".venv-peers", metavar="FOLDER")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--no-scaling", action="store_true")
    parser.add_argument("--chart", type=Path, default=ROOT / "build" / "speed.png")
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} CPUs, {platform.machine()}, Python {platform.python_version()}")

    loops = our_loops()
    peers: dict[str, RemoteLoop] = {}
    worker: Any = None
    if not arguments.no_peers:
        command = [install_peers(arguments.peers), ROOT / "bench" / "peers.py"]
        worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        peers = {name: RemoteLoop(worker, name) for name in json.loads(worker.stdout.readline())}
    working = {name: peer for name, peer in peers.items() if "error" not in peer.about}
    rates = interleaved(loops | working, arguments.rounds, 0.12)
    if worker:
        worker.communicate()
    print_comparison(loops, peers, rates)
    print_costs(rates)
    loops.clear()
    if not arguments.no_scaling:
        print_table("Threads and memory", ["", *GAMES], scaling.measure(arguments.chart))


if __name__ == "__main__":
    main()
