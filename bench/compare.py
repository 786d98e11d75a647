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

import numpy as np
import ours
import scaling
from timing import interleaved, print_table, single_loop

import gridcade

ROOT = Path(__file__).parents[1]
PACKAGES = ["minatar", "envpool", "ale-py"]
FORMATS: dict[str, dict[str, Any]] = {
    **{f"`{obs}`": {"obs": obs} for obs in ("packed", "planes", "sparse", "objects", "rgb")},
    "`packed`, `view=15`": {"obs": "packed", "view": 15},
    "`planes`, channels last": {"channels_last": True},
    "`planes`, channels last, `float32`": {"channels_last": True, "dtype": "float32"},
}
PACKED, PLANES, _, _, _, VIEW, LAST, FLOATS = FORMATS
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
    for package in PACKAGES:  # A peer that won't install must not stop the others.
        subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=False)
    return python


def our_loops() -> dict[Any, Any]:
    loops: dict[Any, Any] = {}
    for game in GAMES:
        for name, options in FORMATS.items():
            loops[game, name] = ours.random_play(game, num_threads=1, **options)
        for obs in ("packed", "planes"):
            loops[game, obs, None] = ours.random_play(game, obs=obs)
        for name in (PLANES, FLOATS):
            loops[game, name, "fill"] = ours.fill(loops[game, name].obs_bytes)
        expert = ours.ExpertPlay(game)
        for name in (PACKED, PLANES, VIEW, LAST):
            loops[game, name, "expert"] = expert.loop(num_threads=1, **FORMATS[name])
        loops[game, "into"] = ours.play_into_one_array(game)
        loops[game, "single"] = single_loop(gridcade.make(game))
    large = {"layout": ROOT / "bench" / "large_maze.txt", "obs": "packed", "num_threads": 1}
    loops["crush_roller", "large"] = ours.random_play("crush_roller", **large)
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
    def costs(*key: str) -> Any:
        return np.array([rates[(game, *key)].nanoseconds for game in GAMES])

    def print_rows(title: str, rows: dict[str, Any], form: str) -> None:
        cells = [[name, *(format(value, form) for value in row)] for name, row in rows.items()]
        print_table(title, ["", *GAMES], cells)

    times = {
        **{name: costs(name) for name in FORMATS},
        "`planes`, with `step_into` one array": costs("into"),
        "`planes`, a single environment with no batch": costs("single"),
        "`packed`, with the expert's actions": costs(PACKED, "expert"),
        "only filling as many bytes as `planes` has": costs(PLANES, "fill"),
        "only filling four times as many": costs(FLOATS, "fill"),
    }
    print_rows("Nanoseconds for a step on one thread", times, ",.0f")
    ratios = {
        "`float32`'s extra time, in fills": (costs(FLOATS) - costs(PACKED)) / costs(FLOATS, "fill")
    }
    for play, who in (((), ""), (("expert",), ", expert")):
        packed, planes = costs(PACKED, *play), costs(PLANES, *play)
        ratios[f"`planes`' extra time, in fills{who}"] = (planes - packed) / costs(PLANES, "fill")
        ratios[f"channels last over `planes`{who}"] = costs(LAST, *play) / planes
        ratios[f"`view=15` over the whole field{who}"] = costs(VIEW, *play) / packed
    print_rows("Ratios", ratios, ".2f")
    large = rates["crush_roller", "large"].nanoseconds / rates["crush_roller", PACKED].nanoseconds
    print(f"\nCrush Roller's step takes {large:.1f} times as long in a 25 x 25 maze.")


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
