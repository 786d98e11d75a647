"""Spreads an evaluation's episodes over a Ray cluster."""

import dataclasses
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridcade import _native
from gridcade.aliases import Policy
from gridcade.evaluation import Schedule
from gridcade.extras import require

# Several tasks for each CPU even out long episodes, and keep a retry cheap.
_TASKS_PER_CPU = 4


def play_on_cluster(schedule: Schedule, player: str | Policy, address: str) -> NDArray[np.int64]:
    """An episode depends only on its number, so Ray may run a task anywhere, and again."""
    with _connected(address) as ray:
        cpus = max(1, int(ray.cluster_resources().get("CPU", 1)))
        size = math.ceil(schedule.episodes / (cpus * _TASKS_PER_CPU))
        one_thread = {"num_threads": "1", **schedule.options}
        task = ray.remote(num_cpus=int(one_thread["num_threads"]))(_play_part)
        shared_player = ray.put(player)
        parts = [
            dataclasses.replace(
                schedule,
                options=one_thread,
                first_episode=first,
                episodes=min(size, schedule.episodes - first),
            )
            for first in range(0, schedule.episodes, size)
        ]
        tasks = [task.remote(part, shared_player, _native.games()) for part in parts]
        bar = _native.ProgressBar(schedule.game)
        pending = tasks
        try:
            while pending:
                done, pending = ray.wait(pending, timeout=0.2)
                ray.get(done)  # A policy's error ends the run at once.
                bar.update(1 - len(pending) / len(tasks), "")
        finally:
            bar.clear()
            for unfinished in pending:
                ray.cancel(unfinished)
        return np.concatenate(ray.get(tasks))


def _play_part(part: Schedule, player: str | Policy, ids: dict[str, str]) -> NDArray[np.int64]:
    # By id, so that a worker with other rules refuses the task.
    return _native.play(dataclasses.replace(part, game=ids[part.game]), player)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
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
