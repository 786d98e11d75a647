"""Plans a sweep: one run for each combination of games, settings and seeds."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from gridcade import _native
from gridcade.aliases import Levels, PathLike
from gridcade.experiments.jobs import Job
from gridcade.experiments.processes import run_here
from gridcade.experiments.runs import read_result
from gridcade.experiments.tasks import run_on_cluster
from gridcade.options import as_count, first_difference
from gridcade.train.checkpoint import Checkpoint
from gridcade.train.folder import has_result, sole_use_of
from gridcade.train.learners import Means, new_learner
from gridcade.train.plan import check_options, in_words, length_of, new_run, threads_in
from gridcade.train.settings import Settings

MAX_RUNS = 10_000
_LONGEST_VALUES = 200  # Characters in a folder's name, which may have 255.


class SweepFailed(RuntimeError):
    """Some runs failed. The others are finished, and `outcomes` is what `sweep` would return."""

    def __init__(self, outcomes: list[dict[str, Any]]) -> None:
        super().__init__(outcomes)
        self.outcomes = outcomes

    def __str__(self) -> str:
        failed = [f"{one['folder']}: {one['error']}" for one in self.outcomes if one["error"]]
        return "\n  ".join([f"{len(failed)} of {len(self.outcomes)} runs failed:", *failed])


def sweep(
    games: str | Iterable[str],
    folder: PathLike,
    *,
    settings: Mapping[str, Any] | None = None,
    seeds: int = 3,
    minutes: float | None = None,
    steps: float | None = None,
    held_out: Levels | None = None,
    learner: str | None = None,
    device: str = "cpu",
    ray_address: str | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """Trains each game with each combination of ``settings``, for seeds from 0 to ``seeds - 1``.

    ``settings`` gives each name a value or a list to try: ``{"learning_rate": [1e-3, 3e-3]}``.
    The rest is as for `gridcade.train.train`, but a run has one thread unless ``num_threads`` says
    otherwise. Called again, it skips the finished runs and resumes the rest. Returns each run's
    ``folder``, ``game``, ``seed``, ``status``, ``mean`` and ``error``.
    """
    check_options(options)
    games = [games] if isinstance(games, str) else list(games)
    seeds, length = as_count("seeds", seeds), length_of(minutes, steps)
    choices = {name: _values_in(name, values) for name, values in sorted((settings or {}).items())}
    count = len(games) * seeds * math.prod(map(len, choices.values()))
    if not 1 <= count <= MAX_RUNS:
        raise ValueError(f"this sweep has {count:,} runs; it must have from 1 to {MAX_RUNS:,}")
    threads = threads_in(games[0], options) or 1
    folder, means = Path(folder), Means(learner, device, threads)
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, and a sweep needs a folder")

    jobs: dict[Path, Job] = {}  # One for a value that is given twice, however it is written.
    for game, *values in itertools.product(games, *choices.values()):
        chosen = Settings(**dict(zip(choices, values, strict=True)))
        for seed in range(seeds):
            plan = new_run(game, length, seed, chosen, held_out, options)
            means.learner_for(plan)
            job = Job(plan, folder / _name_of(plan, chosen), means)
            jobs[job.folder] = job
    if ray_address is None:  # A missing library or device would fail every run in turn.
        with new_learner(plan, means):
            pass

    folder.mkdir(parents=True, exist_ok=True)
    with sole_use_of(folder):
        for job in jobs.values():
            _refuse_another_run(job)
        left = [job for job in jobs.values() if not has_result(job.folder)]
        errors = _carry_out(left, threads, ray_address) if left else {}
    outcomes = [_outcome_of(job, errors) for job in jobs.values()]
    if any(errors.values()):
        raise SweepFailed(outcomes)
    return outcomes


def _values_in(name: str, values: Any) -> list[Any]:
    if isinstance(values, str):
        return [value.strip() for value in values.split(",")]
    if not (listed := list(values) if isinstance(values, Iterable) else [values]):
        raise ValueError(f"{name} has no value to try")
    return listed


def _name_of(plan: Checkpoint, chosen: Settings) -> str:
    values = "".join(f"-{name}={value}" for name, value in chosen.given.items())
    if len(values) > _LONGEST_VALUES:
        values = "-" + hashlib.sha256(values.encode()).hexdigest()[:12]
    return f"{plan.game}{values}-seed{plan.seed}"


def _refuse_another_run(job: Job) -> None:
    """A run with another length or other options must not pass for this sweep's."""
    plan = job.plan
    asked = {**plan.settings, "env_id": plan.env_id, "held_out": plan.held_out, "seed": plan.seed}
    if has_result(job.folder):
        result = read_result(job.folder)
        held_out = result.get("held_out", {}).get("levels")
        there = {"length": None, **result, "env_id": result["id"], "held_out": held_out}
        asked["learner"] = job.means.learner_for(plan)
        if "seconds" in plan.length:
            asked["threads"] = job.means.threads
    else:
        try:
            there = vars(Checkpoint.load(job.folder))
        except _native.BadFile:  # It has not begun, or will fail alone.
            return
    own = {**there.get("settings", {}), **there}
    differences: list[Any] = [first_difference(plan.game, plan.options, there["options"])]
    differences += [(k, value, own.get(k)) for k, value in asked.items() if value != own.get(k)]
    if there["length"] != plan.length:
        its_length = there["length"] or {"steps": there["steps"]}
        differences.append(("the length", in_words(plan.length), in_words(its_length)))
    for name, value, its_own in filter(None, differences):
        raise ValueError(
            f"{name} is {value}, but the run in {job.folder} has {its_own}; choose another folder"
        )


def _carry_out(jobs: list[Job], threads: int, address: str | None) -> dict[Path, str | None]:
    """By folder, the cause of each failure, and None for each run that has finished."""
    ending = run_here(jobs, threads) if address is None else run_on_cluster(jobs, threads, address)
    errors: dict[Path, str | None] = {}
    bar = _native.ProgressBar("sweep")
    try:
        with closing(ending):
            for ended in ending:
                errors.update(ended)
                bar.update(len(errors) / len(jobs), f"{len(errors)} of {len(jobs)} runs")
    except KeyboardInterrupt:
        raise KeyboardInterrupt("stopped; the same command goes on from here") from None
    finally:
        bar.clear()
    return errors


def _outcome_of(job: Job, errors: Mapping[Path, str | None]) -> dict[str, Any]:
    error = errors.get(job.folder)
    return {
        "folder": str(job.folder),
        "game": job.plan.game,
        "seed": job.plan.seed,
        "status": "failed" if error else "trained" if job.folder in errors else "skipped",
        "mean": None if error else read_result(job.folder)["mean"],
        "error": error,
    }
