"""A training run: its learner, its clock, its checkpoints and its result."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Protocol, SupportsIndex

from gridcade import _native
from gridcade.aliases import Array, PathLike
from gridcade.evaluation import evaluate
from gridcade.extras import require
from gridcade.files import seed_as_json
from gridcade.options import as_text
from gridcade.train.checkpoint import Checkpoint
from gridcade.train.folder import has_result, keep_finished_run, save_result, save_run, sole_use_of
from gridcade.train.plan import check_longer, check_same_run, length_of, new_run
from gridcade.train.settings import Settings

_SECONDS_BETWEEN_CHECKPOINTS = 10
_EVALUATION_EPISODES = 100


class Learner(Protocol):
    """What `ppo.PPO` and the native learner have in common."""

    def collect(self) -> list[int]: ...
    def learn(self, progress: float, /) -> dict[str, float]: ...
    def state(self) -> dict[str, Array]: ...
    def load_state(self, state: dict[str, Array], /) -> None: ...


def train(
    game: str,
    folder: PathLike,
    *,
    minutes: float | None = None,
    steps: float | None = None,
    seed: SupportsIndex | None = None,
    device: str = "cpu",
    learner: str | None = None,
    resume: bool = False,
    settings: Settings | Mapping[str, Any] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Trains for ``minutes`` (3 by default) or, reproducibly, for ``steps``.

    The folder gets a checkpoint, ``log.csv``, ``curve.png`` and ``result.json``, whose content is
    returned. It must be new or empty, unless ``resume`` goes on with the run in it. ``learner`` is
    ``"native"`` or ``"torch"``; by default it is the native one, unless the device or the
    observation needs PyTorch.
    """
    require("matplotlib", "train")
    if "autoreset_mode" in options:
        raise ValueError("autoreset_mode can't be set: training needs same-step mode")
    for name in options.keys() & {setting["name"] for setting in _native.settings_table()}:
        raise ValueError(f"{name} is a setting of the learner; give it as Settings({name}=...)")
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, and a run needs a folder")
    length = length_of(minutes, steps)
    settings = settings if isinstance(settings, Settings) else Settings(**(settings or {}))
    batch = {"num_threads": options.get("num_threads")}

    with ExitStack() as stack:
        if resume and folder.is_dir():
            stack.enter_context(sole_use_of(folder))
        if resume:
            run = Checkpoint.load(folder)
            check_same_run(run, game, seed, settings, options)
        else:
            run = new_run(game, length, seed, settings, options)
        learner = _choose_learner(learner, run, device)
        ppo = _make_learner(learner, run, device, batch, stack)
        if resume:
            _go_on(ppo, run, length or run.length, folder)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(sole_use_of(folder))
            if any(folder.iterdir()):
                raise FileExistsError(
                    f"{folder} is not empty; choose another folder, or go on with its run: --resume"
                )
        _learn(ppo, run, folder)
        result = _result_of(run, learner, batch)
        save_result(folder, run, result)
    return result


def _choose_learner(asked: str | None, run: Checkpoint, device: str) -> str:
    if asked not in (None, "native", "torch"):
        raise ValueError(f"learner is {asked!r}; it must be native or torch")
    fits_native = str(device) == "cpu" and run.options["obs"] == "sparse"
    if asked == "native" and not fits_native:
        raise ValueError("the native learner reads obs=sparse, on the CPU; use the torch learner")
    return asked or ("native" if fits_native else "torch")


def _make_learner(
    kind: str, run: Checkpoint, device: str, batch: dict[str, Any], stack: ExitStack
) -> Learner:
    if kind == "native":
        return _native.Learner(run.env_id, as_text(run.options | batch), run.settings, run.seed)
    require("torch", "torch")
    from gridcade.train.network import check_device, one_torch_thread
    from gridcade.train.ppo import PPO

    check_device(device)
    stack.enter_context(one_torch_thread())
    return PPO(run.env_id, Settings(**run.settings), run.seed, device, **run.options, **batch)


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


def _learn(learner: Learner, run: Checkpoint, folder: Path) -> None:
    def save() -> None:
        run.learner = learner.state()
        save_run(folder, run)

    bar = _native.ProgressBar(run.game)
    with _deferred_interrupt() as interrupted:
        next_save = -math.inf
        try:
            while run.progress < 1 and not interrupted.is_set():
                if time.perf_counter() >= next_save:
                    save()
                    next_save = time.perf_counter() + _SECONDS_BETWEEN_CHECKPOINTS
                run.log.append(_update(learner, run))
                bar.update(run.progress, _note(run.log))
        except _native.Diverged:  # The learner has gone back to its last good weights.
            save()
            raise
        finally:
            bar.clear()
        save()
    if interrupted.is_set():
        raise KeyboardInterrupt(f"stopped and saved in {folder}; go on with --resume")


def _update(learner: Learner, run: Checkpoint) -> dict[str, float]:
    before = run.log[-1] if run.log else {"steps": 0, "seconds": 0}
    start = time.perf_counter()
    scores = learner.collect()
    losses = learner.learn(run.progress)
    return {
        "steps": before["steps"] + run.settings["num_envs"] * run.settings["rollout_steps"],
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


def _result_of(run: Checkpoint, learner: str, batch: dict[str, Any]) -> dict[str, Any]:
    def score(agent: Any) -> Any:
        options: dict[str, Any] = run.options | batch
        return evaluate(run.game, agent, _EVALUATION_EPISODES, **options)

    final, last = score(run.policy()), run.log[-1]
    return {
        "format_version": 1,
        "game": run.game,
        "id": run.env_id,
        "options": run.options,
        "settings": run.settings,
        "learner": learner,
        "seed": seed_as_json(run.seed),
        "steps": last["steps"],
        "seconds": last["seconds"],
        "samples_per_second": last["steps"] / last["seconds"],
        "episodes": _EVALUATION_EPISODES,
        "mean": final.mean,
        "iqm": final.iqm,
        "ci95": list(final.ci95),
        "random": score("random").mean,
        "expert": score("expert").mean if _native.has_expert(run.game) else None,
    }
