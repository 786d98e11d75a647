"""A run's log: a table with an entry for each stretch of the run, which ``log.csv`` holds."""

import csv
import io
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from gridcade._support.spreadsheets import Line, Sheet, as_cell

Entry: TypeAlias = dict[str, float]

#: Columns that the run fills in. With several games, a score's name ends in ``/GAME``.
EVALUATION, HELD_OUT = "evaluation_score", "held_out_score"
GREEDY = "score_against_greedy"
EPISODES, MEAN_SCORE = "episodes", "mean_score"
_RESERVED = ("steps", "seconds", EVALUATION, HELD_OUT, GREEDY)


class OpenEntry:
    """Gathers the numbers of a stretch, of which the entry has the means."""

    def __init__(self) -> None:
        self._means: dict[str, list[float]] = {}  # The sum and the count.
        self._exact: Entry = {}

    def __bool__(self) -> bool:
        return bool(self._means or self._exact)

    def add(self, numbers: Mapping[str, Any]) -> None:
        means = self._means
        for name, value in numbers.items():
            if type(value) is not float:
                value = _as_number(name, value)
            if value == value and (entry := means.get(name)):
                entry[0] += value
                entry[1] += 1
            # The log's reader strips a name, and knows the column of steps in any case.
            elif name.strip().partition("/")[0] in _RESERVED or name.strip().lower() == "steps":
                raise ValueError(f"{name} is a column that the run fills in; use another name")
            elif not name.strip() or not name.isprintable():
                raise ValueError(f"can't log {name!r}: a name must be printable text")
            elif value == value:
                means[name] = [value, 1]
            else:
                self._exact[name] = value  # A mean of no episodes is NaN. Any number replaces it.

    def add_episodes(self, scores: Iterable[float], suffix: str) -> None:
        entry = self._means.setdefault(MEAN_SCORE + suffix, [0, 0])
        for score in scores:
            entry[0] += float(score)
            entry[1] += 1
        self._exact[EPISODES + suffix] = entry[1]

    def set(self, name: str, value: float) -> None:
        self._exact[name] = value

    def entry_at(self, steps: int, seconds: float) -> Entry:
        means = {name: total / count for name, (total, count) in self._means.items() if count}
        return {"steps": steps, "seconds": seconds, **self._exact, **means}


def _as_number(name: str, value: Any) -> float:
    try:
        if not isinstance(value, str | bytes):
            return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError):
        pass
    shape = f" of shape {tuple(value.shape)}" if hasattr(value, "shape") else ""
    raise TypeError(f"{name} is a {type(value).__name__}{shape}; a log takes single numbers")


def as_csv(entries: list[Entry]) -> str:
    """A column of episodes always has their mean score beside it."""
    columns = dict.fromkeys(("steps", "seconds"))
    for names in dict.fromkeys(map(tuple, entries)):
        for name in names:
            columns[name] = None
            if name.partition("/")[0] == EPISODES:
                columns[name.replace(EPISODES, MEAN_SCORE, 1)] = None
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(map(as_cell, columns))
    table.writerows(map(entry.get, columns) for entry in entries)
    return text.getvalue()


def read_log(file: Path) -> list[Entry]:
    """Reads the file as we wrote it, or as a spreadsheet has saved it again."""
    sheet, lines = _whole_lines_of(file)
    entries = []
    for line in lines:
        entry = {name: sheet.number(line, name) for name, text in line.cells.items() if text}
        entry |= {k: int(v) for k, v in entry.items() if k.startswith(EPISODES) and v % 1 == 0}
        entries.append(entry | {"steps": sheet.count(line, "steps")})
    return entries


def last_step_in(file: Path) -> int:
    sheet, lines = _whole_lines_of(file)
    return sheet.count(lines[-1], "steps") if lines else 0


def _whole_lines_of(file: Path) -> tuple[Sheet, list[Line]]:
    """The last may have been cut short."""
    sheet = Sheet(file, ["steps"])
    lines = list(sheet)
    is_cut = bool(lines) and len(lines[-1].cells) < len({*sheet.header} - {""})
    return sheet, lines[:-1] if is_cut else lines


def points_of(entries: Iterable[Entry], column: str) -> list[list[float]]:
    """The steps, the seconds and the value, of each entry that has one."""
    latest = {
        entry["steps"]: entry for entry in entries if math.isfinite(entry.get(column, math.nan))
    }
    return [[steps, entry.get("seconds", 0), entry[column]] for steps, entry in latest.items()]
