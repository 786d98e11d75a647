"""A training run: its folder, its clock, its checkpoints and its result."""

import csv
import dataclasses
import fcntl
import io
import json
import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from gridcade import _native
from gridcade.aliases import PathLike
from gridcade.evaluation import evaluate
from gridcade.extras import require
from gridcade.files import write_text
from gridcade.options import as_text
from gridcade.train.checkpoint import FILE_NAME, Checkpoint
from gridcade.train.curve import save_curve
from gridcade.train.ppo import PPO, Settings

DEFAULT_OBSERVATION = {"obs": "packed", "view": 15}
_DEFAULT_MINUTES = 3
_SECONDS_BETWEEN_CHECKPOINTS = 10
_EVALUATION_EPISODES = 100
_EXPERT_EPISODES = 20


def train(
    game: str,
    folder: PathLike,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    device: str = "cpu",
    resume: bool = False,
    settings: Settings | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Trains for ``minutes`` (3 by default) or, reproducibly, for ``steps``.

    The folder gets ``checkpoint.pt``, ``log.csv``, ``curve.png`` and ``result.json``, whose
    content is returned. It must be new or empty, unless ``resume`` goes on with the run in it.
    """
    require("matplotlib", "train")
    _check_device(device)
    folder = Path(folder)
    length = _length_of(minutes, steps)
    if resume:
        run = Checkpoint.load(folder)
        _check_same_run(run, game, seed, settings, options)
        run.length = length or run.length
    else:
        run = _new_run(game, seed or 0, settings or Settings(), options)
        run.length = length or {"seconds": 60 * _DEFAULT_MINUTES}
    with _one_torch_thread():
        learner = PPO(run.env_id, Settings(**run.settings), run.seed, device, **run.options)
    if resume:
        learner.load_state_dict(run.learner)

    folder.mkdir(parents=True, exist_ok=True)
    with _sole_use_of(folder), _one_torch_thread():
        if not resume and any(folder.iterdir()):
            raise FileExistsError(
                f"{folder} is not empty; choose another folder, or go on with its run: --resume"
            )
        _learn(learner, run, folder)
        result = _result_of(run)
        save_curve(folder / "curve.png", run.log, result)
        write_text(folder / "result.json", json.dumps(result, indent=2) + "\n")
    return result


def _check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"PyTorch can't use the device {device!r}: {cause}") from None


def _length_of(minutes: float | None, steps: int | None) -> dict[str, float]:
    if minutes is not None and steps is not None:
        raise ValueError("give minutes or steps, not both")
    for name, value in (("minutes", minutes), ("steps", steps)):
        if value is not None and not 0 < value < math.inf:
            raise ValueError(f"{name} is {value}; it must be above 0")
    return {"steps": steps} if steps else {"seconds": 60 * minutes} if minutes else {}


def _new_run(game: str, seed: int, settings: Settings, options: dict[str, Any]) -> Checkpoint:
    if options.get("obs", "packed") != "packed":
        raise ValueError(f"obs is {options['obs']!r}, but the network reads obs=packed")
    if "autoreset_mode" in options:
        raise ValueError("autoreset_mode can't be set: training needs same-step mode")
    about = _native.Environment(game, 1, as_text(DEFAULT_OBSERVATION | options)).describe()
    return Checkpoint(about["id"], about["options"], dataclasses.asdict(settings), seed, {}, [], {})


def _check_same_run(
    run: Checkpoint, game: str, seed: int | None, settings: Settings | None, options: dict[str, Any]
) -> None:
    asked = _native.Environment(game, 1, run.options_with(game, options)).describe()["options"]
    if asked != run.options:
        raise ValueError("the options differ from those of the run to resume")
    if seed not in (None, run.seed):
        raise ValueError(f"seed is {seed}, but the run to resume has seed {run.seed}")
    if settings not in (None, Settings(**run.settings)):
        raise ValueError("the settings differ from those of the run to resume")


@contextmanager
def _sole_use_of(folder: Path) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RuntimeError(f"another process is training in {folder}") from None
        yield
    finally:
        os.close(handle)


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """PyTorch's idle threads spin, taking the cores from the batch and the first layer.

    With one, its sums also come out the same on any number of cores.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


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


def _progress_of(run: Checkpoint) -> float:
    ((unit, total),) = run.length.items()
    return run.log[-1][unit] / total if run.log else 0


def _learn(learner: PPO, run: Checkpoint, folder: Path) -> None:
    bar = _native.ProgressBar(run.game)
    with _deferred_interrupt() as interrupted:
        if _progress_of(run) < 1:  # The folder of a longer run has no result yet.
            for name in ("result.json", "curve.png"):
                (folder / name).unlink(missing_ok=True)
        next_save = -math.inf
        while _progress_of(run) < 1 and not interrupted.is_set():
            if time.perf_counter() >= next_save:
                _save(learner, run, folder)
                next_save = time.perf_counter() + _SECONDS_BETWEEN_CHECKPOINTS
            run.log.append(_update(learner, run))
            bar.update(_progress_of(run), _note(run.log))
        _save(learner, run, folder)
    bar.clear()
    if interrupted.is_set():
        raise KeyboardInterrupt(f"stopped and saved in {folder}; go on with --resume")


def _update(learner: PPO, run: Checkpoint) -> dict[str, float]:
    before = run.log[-1] if run.log else {"steps": 0, "seconds": 0}
    start = time.perf_counter()
    scores = learner.collect()
    losses = learner.learn(_progress_of(run))
    return {
        "steps": before["steps"] + learner.actions.numel(),
        "seconds": before["seconds"] + time.perf_counter() - start,
        "episodes": len(scores),
        "score_sum": sum(scores),
        **losses,
    }


def _note(log: list[dict[str, float]]) -> str:
    episodes, total = (sum(row[key] for row in log[-20:]) for key in ("episodes", "score_sum"))
    steps = log[-1]["steps"]
    score = f", score {total / episodes:,.1f}" if episodes else ""
    return f"{steps / 1e6:.1f}M steps, {steps / log[-1]['seconds']:,.0f}/s{score}"


def _save(learner: PPO, run: Checkpoint, folder: Path) -> None:
    run.learner = learner.state_dict()
    run.save(folder / FILE_NAME)
    columns = ["steps", "seconds", "episodes", "mean_score", "policy_loss", "value_loss", "entropy"]
    text = io.StringIO()
    table = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    table.writeheader()
    for row in run.log:
        mean = row["score_sum"] / row["episodes"] if row["episodes"] else ""
        table.writerow({**row, "mean_score": mean})
    write_text(folder / "log.csv", text.getvalue())


def _result_of(run: Checkpoint) -> dict[str, Any]:
    options: dict[str, Any] = run.options
    final = evaluate(run.game, run.policy(), _EVALUATION_EPISODES, **options)
    last = run.log[-1]
    return {
        "format_version": 1,
        "game": run.game,
        "id": run.env_id,
        "options": run.options,
        "seed": run.seed,
        "steps": last["steps"],
        "seconds": last["seconds"],
        "samples_per_second": last["steps"] / last["seconds"],
        "episodes": _EVALUATION_EPISODES,
        "mean": final.mean,
        "iqm": final.iqm,
        "ci95": list(final.ci95),
        "random": evaluate(run.game, "random", _EVALUATION_EPISODES, **options).mean,
        "expert": evaluate(run.game, "expert", _EXPERT_EPISODES, **options).mean,
    }
