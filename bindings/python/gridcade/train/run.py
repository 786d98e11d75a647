"""A training run: its clock, its checkpoints and its result."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, SupportsIndex

from gridcade import _native
from gridcade.aliases import Games, Levels, PathLike
from gridcade.options import joined
from gridcade.train.checkpoint import Checkpoint
from gridcade.train.events import EventFile
from gridcade.train.folder import has_result, keep_finished_run, save_result, save_run, sole_use_of
from gridcade.train.learners import Learner, Means, new_learner
from gridcade.train.plan import (
    check_longer,
    check_options,
    check_same_run,
    length_of,
    new_run,
    threads_in,
)
from gridcade.train.scoring import held_out_is_due, result_of, score_held_out
from gridcade.train.settings import Settings

_SECONDS_BETWEEN_CHECKPOINTS = 10


def train(
    game: Games,
    folder: PathLike,
    *,
    minutes: float | None = None,
    steps: float | None = None,
    seed: SupportsIndex | None = None,
    device: str = "cpu",
    learner: str | None = None,
    resume: bool = False,
    settings: Settings | Mapping[str, Any] | None = None,
    held_out: Levels | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Trains for ``minutes`` (3 by default) or, reproducibly, for ``steps``.

    The folder gets a checkpoint, ``log.csv``, TensorBoard events, ``curve.png`` and
    ``result.json``, whose content is returned. It must be new or empty, unless ``resume`` goes on
    with the run in it. ``learner`` is ``"native"`` or ``"torch"``; by default it is the native one,
    unless the device or the observation needs PyTorch. The levels in ``held_out`` are evaluated on
    as the run goes, and never learned from. A list of games trains one network on them all.
    """
    game, options = joined(game, options)
    check_options(options)
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, and a run needs a folder")
    length = length_of(minutes, steps)
    settings = settings if isinstance(settings, Settings) else Settings(**(settings or {}))
    means = Means(learner, device, threads_in(game, options))

    with ExitStack() as stack:
        if resume and folder.is_dir():
            stack.enter_context(sole_use_of(folder))
        if resume:
            run = Checkpoint.load(folder)
            check_same_run(run, game, seed, settings, held_out, options)
        else:
            run = new_run(game, length, seed, settings, held_out, options)
        ppo = stack.enter_context(new_learner(run, means))
        if resume:
            _go_on(ppo, run, length or run.length, folder)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(sole_use_of(folder))
            if any(folder.iterdir()):
                raise FileExistsError(
                    f"{folder} is not empty; choose another folder, or go on with its run: --resume"
                )
        learn(ppo, run, folder, means)
        return finish(run, folder, means)


def _go_on(learner: Learner, run: Checkpoint, length: dict[str, float], folder: Path) -> None:
    # A run that was killed in its final evaluation has that left to do.
    lacks_only_result = length == run.length and not has_result(folder)
    if not lacks_only_result:
        check_longer(run, length)
    learner.load_state(run.learner)
    if run.progress >= 1 and not lacks_only_result:
        keep_finished_run(folder, int(run.log[-1]["steps"]))
    run.length = length


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Notes a Ctrl-C instead of raising it, so that no update is saved half done."""
    pressed = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield pressed
        return
    previous = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)


def learn(
    learner: Learner, run: Checkpoint, folder: Path, means: Means, seconds: float = math.inf
) -> None:
    """Trains to the end of the plan, or pauses after ``seconds``. Either way the run is saved."""

    def save() -> None:
        run.learner = learner.state()
        save_run(folder, run)
        events.append(run)

    events, bar = EventFile(folder, run), _native.ProgressBar(run.game)
    pause = time.perf_counter() + seconds
    with _deferred_interrupt() as interrupted:
        next_save = -math.inf
        try:
            while run.progress < 1 and not interrupted.is_set():
                if time.perf_counter() >= next_save:
                    save()
                    next_save = time.perf_counter() + _SECONDS_BETWEEN_CHECKPOINTS
                run.log.append(_update(learner, run))
                if held_out_is_due(run):
                    run.learner = learner.state()
                    score_held_out(run, means.threads)
                bar.update(run.progress, _note(run.log))
                if time.perf_counter() >= pause:
                    break
        except _native.Diverged:  # The learner has gone back to its last good weights.
            save()
            raise
        finally:
            bar.clear()
        save()
    if interrupted.is_set():
        raise KeyboardInterrupt(f"stopped and saved in {folder}; go on with --resume")


def finish(run: Checkpoint, folder: Path, means: Means) -> dict[str, Any]:
    result = result_of(run, means.learner_for(run), means.threads)
    save_result(folder, run, result)
    return result


def _update(learner: Learner, run: Checkpoint) -> dict[str, float]:
    before = run.log[-1] if run.log else {"steps": 0, "seconds": 0}
    start = time.perf_counter()
    scores = learner.collect()
    losses = learner.learn(run.progress)
    ends = list(map(run.suffixes.__getitem__, run.game.split("+")))
    totals = {name + end: 0 for end in ends for name in ("episodes", "score_sum")}
    for env, score in zip(learner.scored_envs(), scores, strict=True):
        totals["episodes" + ends[env % len(ends)]] += 1
        totals["score_sum" + ends[env % len(ends)]] += score
    return {
        "steps": before["steps"] + run.settings["num_envs"] * run.settings["rollout_steps"],
        "seconds": before["seconds"] + time.perf_counter() - start,
        **totals,
        **losses,
    }


def _note(log: list[dict[str, float]]) -> str:
    """Several games have no one score."""
    episodes, total = (sum(row.get(k, 0) for row in log[-20:]) for k in ("episodes", "score_sum"))
    steps = log[-1]["steps"]
    score = f", score {total / episodes:,.1f}" if episodes else ""
    return f"{steps / 1e6:.1f}M steps, {steps / log[-1]['seconds']:,.0f}/s{score}"
