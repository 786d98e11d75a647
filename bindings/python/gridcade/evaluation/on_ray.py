"""Spreads an evaluation's episodes over a Ray cluster."""

import dataclasses
import math
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridcade import _native
from gridcade._support.extras import require
from gridcade.players.choosing import Playing
from gridcade.schedule import Schedule

# Several parts in each place even out long episodes, and keep a retry cheap.
_PARTS_PER_PLACE = 4


#: The table of episodes, and each one's actions.
Played: TypeAlias = tuple[NDArray[np.int64], list[bytes]]


def play_on_cluster(schedule: Schedule, player: Playing, address: str) -> Played:
    """An episode depends only on its number, so Ray may play a part anywhere, and again."""
    with connected(address) as ray:
        options = {"num_threads": "1", **schedule.options}
        threads = int(options["num_threads"])
        say_if_waiting(ray, threads)
        size = math.ceil(schedule.episodes / (count_places(ray, threads) * _PARTS_PER_PLACE))
        play = ray.remote(num_cpus=threads)(_play_part)
        # The player travels as bytes, since Ray would hand a policy its own arrays read-only.
        shared_player = ray.put(ray.cloudpickle.dumps(player))
        parts = [
            dataclasses.replace(
                schedule,
                options=options,
                first_episode=first,
                episodes=min(size, schedule.episodes - first),
            )
            for first in range(0, schedule.episodes, size)
        ]
        calls = [play.remote(part, shared_player, _native.games()) for part in parts]
        bar = _native.ProgressBar(schedule.game)
        pending = calls
        try:
            while pending:
                done, pending = ray.wait(pending, timeout=0.2)
                ray.get(done)  # A policy's error ends the run at once.
                bar.update(1 - len(pending) / len(calls), "")
        finally:
            bar.clear()
            for unfinished in pending:
                ray.cancel(unfinished)
        tables, actions = zip(*ray.get(calls), strict=True)
        return np.concatenate(tables), [own for part in actions for own in part]


def count_places(ray: Any, threads: int) -> int:
    """How many calls can run at once. At least one, since a cluster may yet scale up."""
    cpus = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    return max(1, sum(count // threads for count in cpus))


def say_if_waiting(ray: Any, threads: int, gpus: int = 0) -> None:
    """Ray holds a call until a node has room for it, and an autoscaler adds one."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if not any(has.get("CPU", 0) >= threads and has.get("GPU", 0) >= gpus for has in nodes):
        needs = f"{threads} CPU{'s' * (threads > 1)}{' and a GPU' * gpus}"
        print(f"gridcade: waiting for a Ray node with {needs}; there is none yet", file=sys.stderr)


def _play_part(part: Schedule, player: bytes, ids: dict[str, str]) -> Played:
    # The game is named by its id, so that a worker with other rules refuses to play it.
    return _native.play(dataclasses.replace(part, game=ids[part.game]), pickle.loads(player))


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Leaves Ray connected, or not, as it was."""
    ray = require("ray", "ray")
    if ray.is_initialized():
        present = ray.get_runtime_context().gcs_address
        if address not in ("auto", present):
            raise ValueError(
                f"ray_address is {address!r}, but Ray is connected to {present}; "
                "pass 'auto' to use that cluster"
            )
        yield ray
        return
    ray.init(address=address)
    try:
        yield ray
    finally:
        ray.shutdown()
