"""Keeps a run's place, its clock and its log, and writes the log to the run's folder."""

import math
import operator
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gridcade import _native
from gridcade._support.files import write_text
from gridcade.runs.folder import LOG
from gridcade.runs.log import EVALUATION, MEAN_SCORE, Entry, OpenEntry, as_csv
from gridcade.runs.plan import Plan
from gridcade.runs.tensorboard_events import EventFile

#: However long a run is, so that its log costs the same to hold and to write.
ROWS = 1000
_SECONDS_BETWEEN_BARS = 0.1


class _Clock(threading.local):
    """Stands still while any run of this thread evaluates or saves: a script may have many open."""

    stood = 0.0

    def now(self) -> float:
        return time.perf_counter() - self.stood

    @contextmanager
    def stopped(self) -> Iterator[None]:
        then = self.now()
        try:
            yield
        finally:
            self.stood = time.perf_counter() - then


CLOCK = _Clock()


class Journal:
    """``earlier`` is the log of a run that is opened again.

    Where its learner goes on from shows with its first step. The log is kept up to there.
    """

    def __init__(self, folder: Path, plan: Plan, earlier: list[Entry]) -> None:
        self._folder, self._plan, self._earlier = folder, plan, earlier
        self.rows: list[Entry] = []
        self.open_row = OpenEntry()
        #: The last step that was reported, and the seconds of training by then.
        self.step, self._step_seconds = -1, 0.0
        #: Whether work that the log had recorded is being done again.
        self.went_back = False
        self._zero = CLOCK.now()
        self._row_end = self._next_bar = 0.0
        self._events = EventFile(folder, 0)
        self._bar = _native.ProgressBar(plan.game)

    @property
    def has_begun(self) -> bool:
        return self.step >= 0

    @property
    def seconds(self) -> float:
        return CLOCK.now() - self._zero

    @property
    def progress(self) -> float:
        return min(1, self._plan.progress_at(max(self.step, 0), self.seconds))

    @property
    def earlier_step(self) -> int:
        """Where the log ended when the run was opened again, until the learner's first report."""
        return int(self._earlier[-1]["steps"]) if self._earlier else 0

    def progress_of(self, row: Entry) -> float:
        return self._plan.progress_at(row["steps"], row["seconds"])

    def go_on_from(self, step: int, seconds: float | None, rows: list[Entry] | None = None) -> None:
        """Keeps the earlier rows up to that step, or takes ``rows`` in their place."""
        earlier = self._earlier if rows is None else rows
        self.rows = [row for row in earlier if row["steps"] <= step]
        self.went_back = any(row["steps"] > step + 1 for row in earlier)
        self._events = EventFile(self._folder, len(earlier) if self.rows == earlier else 0)
        if seconds is None:
            self._zero -= self.rows[-1]["seconds"] if self.rows else 0
        else:
            self._zero = CLOCK.now() - seconds
        self._earlier, self.step, self._step_seconds = [], max(step, 0), self.seconds

    def reach(self, given: Any) -> bool:
        """Moves on to a step. Returns whether that has ended a row."""
        step = given if type(given) is int else _as_step(given)
        if step < self.step or step < 0:
            raise ValueError(
                f"step is {step}, but the run has reached {max(self.step, 0)}; give the number of "
                "steps taken so far, in all environments together"
            )
        if self.step < 0:
            self.go_on_from(step - 1, None)
        progress = self._plan.progress_at(self.step, self._step_seconds)
        ends_row = step > self.step and progress >= self._row_end
        if ends_row:
            self.end_row()
        self.step, self._step_seconds = step, CLOCK.now() - self._zero
        return ends_row

    def end_row(self) -> None:
        if not self.open_row:
            return
        row, self.open_row = self.open_row.entry_at(self.step, self._step_seconds), OpenEntry()
        self.rows.append(row)
        progress = self.progress_of(row)
        # A learner may go on past its plan.
        self._row_end = (math.floor(progress * ROWS) + max(1, progress)) / ROWS
        if self._step_seconds >= self._next_bar:
            self._bar.update(progress, self._note())
            self._next_bar = self._step_seconds + _SECONDS_BETWEEN_BARS

    def write(self) -> None:
        """The row that is open stands last in the file, for now."""
        if not self.has_begun:
            return
        is_open = self.open_row or self.step > (self.rows[-1]["steps"] if self.rows else 0)
        unfinished = [self.open_row.entry_at(self.step, self._step_seconds)] if is_open else []
        self._events.append(self.rows)
        write_text(self._folder / LOG, as_csv(self.rows + unfinished))

    def close(self) -> None:
        self._bar.clear()

    def _note(self) -> str:
        """Several games have no one score."""
        scores = (
            row[k] for row in self.rows[:-99:-1] for k in (EVALUATION, MEAN_SCORE) if k in row
        )
        score = f", score {latest:,.1f}" if (latest := next(scores, None)) is not None else ""
        return f"{self.step / 1e6:.2f}M steps, {self.step / (self.seconds or 1):,.0f}/s{score}"


def _as_step(step: Any) -> int:
    number = step.item() if hasattr(step, "item") else step
    with suppress(TypeError):
        return operator.index(
            int(number) if isinstance(number, float) and number.is_integer() else number
        )
    raise TypeError(f"step is {step!r}; it must be a whole number")
