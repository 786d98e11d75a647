"""Checks what a run is asked to be, whether it is new or goes on."""

import math
import operator
from typing import Any, SupportsIndex

from gridcade import _native
from gridcade.options import as_count, as_text, first_difference
from gridcade.train.checkpoint import Checkpoint
from gridcade.train.settings import Settings

_DEFAULT_MINUTES = 3


def length_of(minutes: float | None, steps: float | None) -> dict[str, float]:
    """As `Checkpoint.length` holds it, or empty if neither is given."""
    if minutes is not None and steps is not None:
        raise ValueError("give minutes or steps, not both")
    steps = None if steps is None else as_count("steps", steps)
    for name, value in (("minutes", minutes), ("steps", steps)):
        if value is not None and not 0 < value < math.inf:
            raise ValueError(f"{name} is {value}; it must be above 0")
    if steps is not None:
        return {"steps": steps}
    return {} if minutes is None else {"seconds": 60 * float(minutes)}


def new_run(
    game: str,
    length: dict[str, float],
    seed: SupportsIndex | None,
    settings: Settings,
    options: dict[str, Any],
) -> Checkpoint:
    # A view is a square of the planes, so it asks for the network that reads those.
    obs = {"obs": "sparse" if options.get("view") in (None, "none") else "packed"}
    canonical = _native.canonical_options(game, as_text(obs | options))
    if canonical.get("obs") not in ("sparse", "packed"):
        raise ValueError(f"obs is {options['obs']!r}, but the networks read sparse or packed")
    if isinstance(seed, bool) or not (seed is None or hasattr(seed, "__index__")):
        raise TypeError(f"seed is {seed!r}; it must be an integer")
    return Checkpoint(
        env_id=_native.games()[_native.game_name(game)],
        options=_native.single_options(canonical),
        settings=settings.for_game(game, canonical).given,
        seed=0 if seed is None else operator.index(seed),
        length=length or {"seconds": 60 * _DEFAULT_MINUTES},
        log=[],
        learner={},
    )


def check_same_run(
    run: Checkpoint,
    game: str,
    seed: SupportsIndex | None,
    settings: Settings,
    options: dict[str, Any],
) -> None:
    """What is given must be what the run has."""
    asked = _native.canonical_options(game, run.options_with(game, options))
    differences: list[Any] = [first_difference(game, asked, run.options)]
    given = settings.given | ({} if seed is None else {"seed": operator.index(seed)})
    own = {**run.settings, "seed": run.seed}
    differences += [(name, value, own[name]) for name, value in given.items() if value != own[name]]
    for name, value, its_own in filter(None, differences):
        raise ValueError(f"{name} is {value}, but the run to resume has {name} {its_own}")


def check_longer(run: Checkpoint, length: dict[str, float]) -> None:
    """The rate of learning falls along a run's plan, so a plan may grow but never shrink."""
    ((unit, total),) = length.items()
    if run.progress < 1 and total < run.length.get(unit, math.inf):
        raise ValueError(
            f"the run is planned for {_in_words(run.length)}; to finish it, give no length, or "
            "a longer one in the same unit"
        )
    if run.progress >= 1 and total <= run.log[-1][unit]:
        raise ValueError(
            f"the run is finished, after {_in_words({unit: run.log[-1][unit]})}; to train on, "
            "give a longer length for the whole run"
        )


def _in_words(length: dict[str, float]) -> str:
    if "steps" in length:
        return f"{length['steps']:,.0f} steps"
    return f"{length['seconds'] / 60:.3g} minutes"
