"""Does a sweep's jobs on a Ray cluster, whose nodes need share no disk.

A run goes in legs. Each is a call that takes the run's files and returns them, so Ray may place it
anywhere, and run it again if its node dies. A learner that keeps no state has a single leg.
"""

import collections
import dataclasses
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

from gridcade._support.files import replacing
from gridcade.evaluation.on_ray import connected, count_places, say_if_waiting
from gridcade.experiments.sweeping.job import Endings, Job, cause_of
from gridcade.policies.files import PLAN
from gridcade.runs.code import Files, pinned
from gridcade.runs.folder import LOG, RESULT, contents_of, has_result, sole_use_of
from gridcade.train.sources import put_copy_on_path

#: The most training that is lost with a node, or with the sweep's own process.
LEG_SECONDS = 60.0

_Files: TypeAlias = dict[str, bytes]


def run_on_cluster(jobs: Sequence[Job], address: str, sources: Files) -> Endings:
    """``sources`` are the files of a user's learner, which the nodes may lack."""
    with connected(address) as ray:
        resources = jobs[0].resources
        threads, gpus = resources.threads or 1, int(resources.device.startswith("cuda"))
        say_if_waiting(ray, threads, gpus)
        # A process that has imported a user's modules would keep them as they were.
        reuse = {"max_calls": 1} if sources else {}
        train_leg = ray.remote(num_cpus=threads, num_gpus=gpus, **reuse)(_train_leg)
        legs: dict[Any, Job] = {}

        def go_on(job: Job, ended_leg: Any) -> None:
            files, error = ray.get(ended_leg) if ended_leg else (None, None)
            job.require_own_folder()
            with sole_use_of(job.folder):
                if files:
                    _store(files, job.folder)
                if error:
                    raise RuntimeError(error)
                if not has_result(job.folder):
                    start = job.resources.start
                    given = {"run": _files_in(job.folder)}
                    given |= {"start": _files_in(start)} if start else {}
                    legs[train_leg.remote(job, given, sources, LEG_SECONDS)] = job

        waiting = collections.deque(jobs)
        due: list[tuple[Job, Any]] = []
        try:
            while waiting or due or legs:
                # With few legs, runs finish one after another. With too few, a cluster can't grow.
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
    job: Job, given: dict[str, _Files], sources: Files, seconds: float
) -> tuple[_Files, str | None]:
    """The run's files, and the cause if it failed."""
    with tempfile.TemporaryDirectory() as name:
        top, cause = Path(name), None
        for part, files in given.items():
            (top / part).mkdir()
            _store(files, top / part)
        if sources:
            put_copy_on_path(sources, top / "sources")
            sys.argv[1:] = []
        start = top / "start" if "start" in given else None
        resources = dataclasses.replace(job.resources, start=start)
        try:
            with pinned(sources):
                Job(job.plan, top / "run", resources).advance(seconds)
        except Exception as error:
            cause = cause_of(error)
        return _files_in(top / "run"), cause


def _files_in(folder: Path) -> _Files:
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in contents_of(folder)}


def _store(files: _Files, folder: Path) -> None:
    """Writes the files in the order in which a run does, so that it can be stopped anywhere."""
    for name in sorted(files, key=lambda name: (name != PLAN, name != LOG, name == RESULT)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as draft:
            draft.write_bytes(files[name])
