"""Checks what a run is asked to be, whether it is new or goes on."""

import math
import operator
from typing import Any, SupportsIndex

from gridcade import _native
from gridcade.aliases import Levels
from gridcade.extras import require
from gridcade.options import as_count, as_text, first_difference, require_slot_for_each, value_of
from gridcade.train.checkpoint import Checkpoint
from gridcade.train.settings import Settings

_DEFAULT_MINUTES = 3


def check_options(options: dict[str, Any]) -> None:
    """Finds the mistakes that the engine would word less well, or only at the run's end."""
    require("matplotlib", "train")
    require("tensorboard", "train")
    if "autoreset_mode" in options:
        raise ValueError("autoreset_mode can't be set: training needs same-step mode")
    for name in options.keys() & {setting["name"] for setting in _native.settings_table()}:
        raise ValueError(f"{name} is a setting of the learner; give it as Settings({name}=...)")


def threads_in(game: str, options: dict[str, Any]) -> int | None:
    given = _native.canonical_options(game, as_text({"num_threads": options.get("num_threads")}))
    return int(given["num_threads"]) if "num_threads" in given else None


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
    held_out: Levels | None,
    options: dict[str, Any],
) -> Checkpoint:
    # A view is a square of the planes, so it asks for the network that reads those.
    obs = {"obs": "sparse" if options.get("view") in (None, "none") else "packed"}
    canonical = _native.canonical_options(game, as_text(obs | options))
    if canonical.get("obs") not in ("sparse", "packed"):
        raise ValueError(f"obs is {options['obs']!r}, but the networks read sparse or packed")
    if isinstance(seed, bool) or not (seed is None or hasattr(seed, "__index__")):
        raise TypeError(f"seed is {seed!r}; it must be an integer")
    settings_in_full = settings.for_game(game, canonical)
    require_slot_for_each(game, settings_in_full.num_envs)
    return Checkpoint(
        env_id=_native.game_id(game),
        options=_native.single_options(canonical),
        settings=settings_in_full.given,
        seed=0 if seed is None else operator.index(seed),
        length=length or {"seconds": 60 * _DEFAULT_MINUTES},
        log=[],
        learner={},
        given=sorted(settings.given),
        held_out=_held_out_from(game, held_out, canonical.get("levels")),
    )


def _held_out_from(game: str, levels: Levels | None, trained_on: str | None) -> str | None:
    """In canonical form."""
    if levels is None:
        return None
    if "+" in game:
        raise ValueError("held-out levels need a run of one game; evaluate this one with levels=")
    if "levels" not in _native.option_table(game):
        raise ValueError(f"{_native.game_name(game)} has no generated levels to hold out")
    try:
        held_out = _native.canonical_options(game, as_text({"levels": levels})).get("levels")
    except ValueError as error:
        raise ValueError(f"the held-out range is wrong: {error}") from None
    if held_out and trained_on and _overlap(value_of(held_out), value_of(trained_on)):
        raise ValueError(
            f"the held-out levels {held_out} share some with the training levels {trained_on}"
        )
    return held_out


def _overlap(a: Any, b: Any) -> bool:
    """Of two ranges or lists."""
    if isinstance(a, list) or isinstance(b, list):
        listed, other = (a, b) if isinstance(a, list) else (b, a)
        return any(map((set(other) if isinstance(other, list) else other).__contains__, listed))
    divisor = math.gcd(a.step, b.step)
    if (b.start - a.start) % divisor:
        return False
    # The numbers that are in step with both come once in every least common multiple.
    strides = (b.start - a.start) // divisor * pow(a.step // divisor, -1, b.step // divisor)
    lowest = max(a.start, b.start)
    first = lowest + (a.start + strides * a.step - lowest) % math.lcm(a.step, b.step)
    return bool(first < min(a.stop, b.stop))


def check_same_run(
    run: Checkpoint,
    game: str,
    seed: SupportsIndex | None,
    settings: Settings,
    held_out: Levels | None,
    options: dict[str, Any],
) -> None:
    """What is given must be what the run has."""
    if _native.game_name(game) != run.game:
        raise ValueError(f"the checkpoint was trained on {run.game}, not {game}")
    asked = _native.canonical_options(game, run.options_with(game, options))
    differences: list[Any] = [first_difference(game, asked, run.options)]
    given = settings.given | ({} if seed is None else {"seed": operator.index(seed)})
    if held_out is not None:
        given["held_out"] = _held_out_from(game, held_out, None)
    own = {**run.settings, "seed": run.seed, "held_out": run.held_out}
    differences += [(name, value, own[name]) for name, value in given.items() if value != own[name]]
    for name, value, its_own in filter(None, differences):
        raise ValueError(f"{name} is {value}, but the run to resume has {name} {its_own}")


def check_longer(run: Checkpoint, length: dict[str, float]) -> None:
    """The rate of learning falls along a run's plan, so a plan may grow but never shrink."""
    ((unit, total),) = length.items()
    if run.progress < 1 and total < run.length.get(unit, math.inf):
        raise ValueError(
            f"the run is planned for {in_words(run.length)}; to finish it, give no length, or "
            "a longer one in the same unit"
        )
    if run.progress >= 1 and total <= run.log[-1][unit]:
        raise ValueError(
            f"the run is finished, after {in_words({unit: run.log[-1][unit]})}; to train on, "
            "give a longer length for the whole run"
        )


def in_words(length: dict[str, float]) -> str:
    if "steps" in length:
        return f"{length['steps']:,.0f} steps"
    return f"{length['seconds'] / 60:.3g} minutes"
