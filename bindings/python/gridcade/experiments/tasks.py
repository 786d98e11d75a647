"""Does a sweep's jobs on a Ray cluster, whose nodes need share no disk.

A run goes in legs. Each is a task that takes the checkpoint and returns the run's files, so Ray may
place it anywhere, and run it again if its node dies.
"""

import collections
import dataclasses
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gridcade.cluster import connected, count_places
from gridcade.experiments.jobs import Endings, Job, cause_of
from gridcade.files import replacing
from gridcade.train.checkpoint import FILE_NAMES
from gridcade.train.folder import RESULT, has_result, sole_use_of

#: The most training that is lost with a node, or with the sweep's own process.
LEG_SECONDS = 60.0
_CHECKPOINT = FILE_NAMES[0]


def run_on_cluster(jobs: Sequence[Job], threads: int, address: str) -> Endings:
    with connected(address) as ray:
        gpus = int(str(jobs[0].means.device).startswith("cuda"))
        if gpus and not ray.cluster_resources().get("GPU"):
            raise ValueError(f"the device is {jobs[0].means.device}, but no node has a GPU")
        task = ray.remote(num_cpus=threads, num_gpus=gpus)(_train_leg)
        legs: dict[Any, Job] = {}

        def go_on(job: Job, ended_leg: Any) -> None:
            files, error = ray.get(ended_leg) if ended_leg else ({}, None)
            job.folder.mkdir(exist_ok=True)
            with sole_use_of(job.folder):
                _store(files, job.folder)
                if error:
                    raise RuntimeError(error)
                if not has_result(job.folder):
                    checkpoint = (job.folder / _CHECKPOINT).read_bytes() if job.begun() else None
                    legs[task.remote(job, checkpoint, LEG_SECONDS)] = job

        waiting = collections.deque(jobs)
        due: list[tuple[Job, Any]] = []
        try:
            while waiting or due or legs:
                # Few, so that runs finish one after another, but enough for a cluster to grow.
                while waiting and len(due) + len(legs) < 2 * count_places(ray, threads):
                    due.append((waiting.popleft(), None))
                endings: dict[Path, str | None] = {}
                for job, leg in due:
                    try:
                        go_on(job, leg)
                        endings |= {job.folder: None} if has_result(job.folder) else {}
                    except Exception as error:
                        endings[job.folder] = cause_of(error)
                yield endings
                ended = ray.wait(list(legs), timeout=1)[0] if legs else []
                due = [(legs.pop(leg), leg) for leg in ended]
        finally:
            for leg in legs:
                ray.cancel(leg, force=True)


def _train_leg(
    job: Job, checkpoint: bytes | None, seconds: float
) -> tuple[dict[str, bytes], str | None]:
    """The run's files, and the cause if it failed."""
    with tempfile.TemporaryDirectory() as name:
        folder, cause = Path(name), None
        if checkpoint:
            (folder / _CHECKPOINT).write_bytes(checkpoint)
        try:
            dataclasses.replace(job, folder=folder).advance(seconds)
        except Exception as error:
            cause = cause_of(error)
        return {file.name: file.read_bytes() for file in folder.iterdir()}, cause


def _store(files: dict[str, bytes], folder: Path) -> None:
    """The checkpoint goes first and the result last, so that the run can be stopped anywhere."""
    for name in sorted(files, key=lambda name: (name != _CHECKPOINT, name == RESULT)):
        with replacing(folder / Path(name).name) as draft:
            draft.write_bytes(files[name])
