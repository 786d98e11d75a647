"""Finds finished runs, and reads what a report needs of them."""

import csv
import dataclasses
import json
import math
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import Any

from gridcade import _native
from gridcade.train.checkpoint import FILE_NAMES, suffixes_of
from gridcade.train.curve import curve_of
from gridcade.train.folder import KEPT_PREFIX, LOG, RESULT, has_result

_RESULT_VERSION = 1
REFERENCE = resources.files("gridcade.experiments") / "reference.json"


@dataclasses.dataclass(frozen=True)
class Run:
    #: Its folder, or None for a reference run.
    folder: str | None
    game: str
    env_id: str
    seed: int
    options: dict[str, str]
    #: Empty for a run of release 0.1, whose result lacks them.
    settings: dict[str, Any]
    #: The settings that were chosen.
    given: dict[str, Any]
    learner: str
    threads: int | None
    length: dict[str, float] | None
    steps: int
    #: The mean scores of its policy and of the two that normalise it, on the same episodes.
    score: float
    random: float
    expert: float | None
    #: Steps and scores.
    curve: list[tuple[int, float]]
    #: All the games, if its network learned several. It is then a run of each.
    games: str | None = None

    @property
    def has_scale(self) -> bool:
        return self.expert is not None and self.expert > self.random

    def normalise(self, scores: Any) -> Any:
        assert self.expert is not None
        return (scores - self.random) / (self.expert - self.random)


def find_runs(folders: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The folders of the finished and of the unfinished runs, each once.

    A copy that a run keeps of its own earlier end counts only if it is named.
    """
    found: dict[Path, Path] = {}
    for top in folders:
        if not top.is_dir():
            raise _native.BadFile(f"there is no folder {top}")
        homes = {file.parent for name in (RESULT, *FILE_NAMES) for file in top.rglob(name)}
        if not homes:
            raise _native.BadFile(f"there is no run in {top}")
        for home in sorted(homes):
            is_copy = home.parent in homes and home.name.startswith((KEPT_PREFIX, "."))
            if not is_copy:
                found.setdefault(home.resolve(), home)
    finished = [home for home in found.values() if has_result(home)]
    return finished, [home for home in found.values() if not has_result(home)]


def read_result(folder: Path) -> dict[str, Any]:
    file = folder / RESULT
    try:
        result: dict[str, Any] = json.loads(file.read_bytes())
        version = int(result["format_version"])
        if version <= _RESULT_VERSION:
            for own in _by_game(result).values():
                _run_of(own, None, [])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise _native.BadFile(f"{file} is damaged, or is not a Gridcade result") from error
    if version > _RESULT_VERSION:
        raise _native.BadFile(
            f"{file} has format version {version}, newer than the {_RESULT_VERSION} read here; "
            "upgrade Gridcade"
        )
    return result


def read_runs(folder: Path, held_out: bool = False) -> list[Run]:
    """One for each game. With ``held_out``, the scores are on levels that `options` then names."""
    result = read_result(folder)
    if held_out:
        if "held_out" not in result:
            raise ValueError(f"the run in {folder} has no held-out levels")
        options = {**result["options"], "held_out": result["held_out"]["levels"]}
        result = {**result, **result["held_out"], "options": options}
    return [
        _run_of(own, str(folder), _read_curve(folder / LOG, held_out, suffix))
        for suffix, own in _by_game(result).items()
    ]


def _by_game(result: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """A result for each game, by the suffix of its columns in the log."""
    if "games" not in result:
        return {"": result}
    ids = dict(zip(result["game"].split("+"), result["id"].split("+"), strict=True))
    return {
        suffix: result
        | result["games"][game]
        | {"game": game, "id": ids[game], "games": result["game"]}
        for game, suffix in suffixes_of(result["game"]).items()
    }


def reference_runs() -> list[Run]:
    stored = json.loads(REFERENCE.read_bytes())["runs"]
    return [_run_of(run, None, [tuple(point) for point in run["curve"]]) for run in stored]


def _run_of(result: dict[str, Any], folder: str | None, curve: list[Any]) -> Run:
    settings, length = dict(result.get("settings", {})), result.get("length")
    if (given := result.get("given")) is None:
        defaults = _native.settings_for(result["id"], {}) if settings else {}
        given = [name for name, value in settings.items() if value != defaults.get(name)]
    return Run(
        folder=folder,
        game=str(result["game"]),
        env_id=str(result["id"]),
        seed=int(result["seed"]),
        options={name: str(value) for name, value in result["options"].items()},
        settings=settings,
        given={name: settings[name] for name in given},
        learner=result.get("learner", "torch"),
        threads=result.get("threads"),
        length=length and {unit: _finite(total) for unit, total in length.items()},
        steps=int(result["steps"]),
        score=_finite(result["mean"]),
        random=_finite(result["random"]),
        expert=None if result["expert"] is None else _finite(result["expert"]),
        curve=curve,
        games=result.get("games"),
    )


def _finite(number: Any) -> float:
    if not math.isfinite(number):
        raise ValueError(f"{number} is not finite")
    return float(number)


def _read_curve(file: Path, held_out: bool, suffix: str) -> list[tuple[int, float]]:
    if not file.exists():
        return []
    try:
        with file.open(encoding="utf-8-sig", newline="") as text:
            rows = list(csv.DictReader(text))
        if held_out:
            scored = [row for row in rows if row["held_out_score"]]
            return [(int(row["steps"]), float(row["held_out_score"])) for row in scored]
        return curve_of([_totals_of(row, suffix) for row in rows])
    except (ValueError, LookupError, TypeError, csv.Error) as error:
        raise _native.BadFile(f"{file} is damaged, or is not a Gridcade log") from error


def _totals_of(row: dict[str, str], suffix: str) -> dict[str, float]:
    episodes = float(row[f"episodes{suffix}"])
    score_sum = episodes * float(row[f"mean_score{suffix}"] or 0)
    return {"steps": float(row["steps"]), "episodes": episodes, "score_sum": score_sum}
