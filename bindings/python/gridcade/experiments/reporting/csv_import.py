"""Reads other people's results from a CSV file. docs/experiments.md describes its columns."""

import array
import functools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridcade import _native
from gridcade._support.spreadsheets import Line, Sheet, readings_of
from gridcade.aliases import Array
from gridcade.evaluation import evaluate
from gridcade.experiments.reporting.protocols import protocols_of
from gridcade.experiments.reporting.references import reference_scores
from gridcade.experiments.reporting.run_scores import Score
from gridcade.runs.evaluator import is_in_raw_points, is_measured_against_expert
from gridcade.runs.plan import FINAL_EPISODES, Plan

_NAMES = ("label", "game", "seed")
# What stands in a seed's place on a line that sums up several runs, or where the seed is missing.
_SUMMARY = (
    r"(mean|avg|average|median|iqm|std|std\W*dev|stdev|sd|std\W*err|sem?|var|variance|deviation|error"
    r"|min|minimum|max|maximum|best|sum|total|count|all|overall|ci.?\d*(.low|.high)?)"
)
_NO_SEED = re.compile(
    r"\W*|nan|#?n/?a|<na>|none|null"
    rf"|{_SUMMARY}[\W_]+(of|over|\d* ?seeds)\b.*"
    # Weights & Biases calls a run's column "RUN - METRIC", and adds others beside it.
    rf"|(.*__|(?!.* - ).*[\W_])?{_SUMMARY}\W*|.* - _step"
)
_MOST_NAMES_IN_A_NOTE = 30


class _Run(NamedTuple):
    label: str
    env_id: str
    game: str
    seed: int | str


class _Results:
    """What one file holds."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.sheet = sheet = Sheet(file, [*_NAMES, "steps", "score"], ["seconds"], words=_NAMES)
        #: Each line of a run takes 32 bytes: its steps, seconds, score and line number.
        self.points: dict[_Run, array.array[float]] = {}
        #: The first line of each run, for each way in which the file names it.
        self.firsts: list[tuple[_Run, Line]] = []
        self.lines_without_score = 0
        as_written: dict[tuple[str | None, ...], array.array[float]] = {}
        for line in sheet:
            if not line.cells.get("score"):
                self.lines_without_score += 1
                continue
            if (points := as_written.get(names := tuple(map(line.cells.get, _NAMES)))) is None:
                self.firsts.append((run := _run_of(sheet, line), line))
                points = as_written[names] = self.points.setdefault(run, array.array("d"))
            seconds = _finite(sheet, line, "seconds") if line.cells.get("seconds") else math.nan
            steps, score = sheet.count(line, "steps"), _finite(sheet, line, "score")
            points.fromlist([steps, seconds, score, line.number])
        if not self.points:
            raise _native.BadFile(f"{file} has a header, but no results")
        self.games = {run.game for run in self.points}


def import_scores(
    files: Iterable[Path], last: float | None, games_beside: set[str], notes: list[str]
) -> list[Score]:
    """The lines with one label, game and seed are a run's curve, whose end is the run's score.

    With ``last``, each point is the mean over that share of the run's steps. ``games_beside`` are
    the report's other games. It adds to ``notes`` how each file was understood.
    """
    every, scores = [*map(_Results, files)], []
    for results in every:
        _refuse_unclear_games(results, games_beside.union(*(one.games for one in every)))
        for run, points in results.points.items():
            curve = _curve_of(results.sheet, np.reshape(points, (-1, 4)), last)
            scores.append(_score_of(results.file, run, curve))
        notes += [f"{results.file}: {note}." for note in _notes_on(results, last)]
    return scores


def _notes_on(results: _Results, last: float | None) -> Iterator[str]:
    if last is not None:
        yield f"a run's score is its mean over the last {100 * last:g}% of its steps"
    elif any(len(points) > 4 for points in results.points.values()):
        yield "a run's score is that of its last step; for a mean over more, give --last"
    if count := results.lines_without_score:
        yield f"{count:,} {'lines are' if count > 1 else 'line is'} left out for having no score"
    if names := [*{repr(run.seed): 0 for run in results.points if isinstance(run.seed, str)}]:
        if len(names) > _MOST_NAMES_IN_A_NOTE:
            names[_MOST_NAMES_IN_A_NOTE:] = [f"and {len(names) - _MOST_NAMES_IN_A_NOTE:,} more"]
        yield f"each of these seeds counts as a run: {', '.join(names)}"


def _finite(sheet: Sheet, line: Line, column: str) -> float:
    if not math.isfinite(number := sheet.number(line, column)):
        raise sheet.wrong(line, column, "; it must be a finite number")
    return number


def _run_of(sheet: Sheet, line: Line) -> _Run:
    for column in _NAMES:
        if not line.cells.get(column):
            raise sheet.error(line.number, f"{column} is empty")
    # Names that look the same are the same.
    label, game, seed = (
        " ".join(unicodedata.normalize("NFC", line.cells[column]).split()) for column in _NAMES
    )
    if any(unicodedata.category(letter) == "Cc" for letter in label):
        raise sheet.wrong(line, "label", "; it must have no control characters")
    if "+" in game:
        raise sheet.wrong(line, "game", "; give each game a line of its own")
    if _NO_SEED.fullmatch(seed.lower()):
        raise sheet.wrong(line, "seed", "; it must name one run, so delete any lines of summaries")
    try:
        env_id, game = _native.game_id(game), _native.game_name(game)
    except ValueError as error:
        raise sheet.error(line.number, str(error)) from None
    if seed.isdecimal():
        return _Run(label, env_id, game, int(seed))
    number, *others = {*readings_of(seed).values()} or {math.nan}
    return _Run(label, env_id, game, int(number) if number % 1 == 0 and not others else seed)


def _refuse_unclear_games(results: _Results, all_games: set[str]) -> None:
    """MinAtar has a Breakout too. Other libraries give it our game's name, or our game's id."""
    known, played = _native.games(), {(run.label, run.game) for run in results.points}
    for run, line in results.firsts:
        written, namesake = line.cells["game"].lower(), f"minatar_{run.game}"
        if namesake not in known or "gridcade" in written:
            continue
        is_among_minatar = any(map(is_in_raw_points, results.games - {run.game} or all_games))
        has_both = any((run.label, other) in played for other in protocols_of(namesake))
        if written[-1].isdecimal() or (is_among_minatar and not has_both):
            choices = f"write {run.env_id} for our arcade game, or {namesake} for MinAtar's"
            raise results.sheet.wrong(
                line, "game", f", which may be either of two games; {choices}"
            )


def _curve_of(sheet: Sheet, points: Array, last: float | None) -> Array:
    """Takes a run's points in the file's order, and gives its steps, seconds and scores."""
    if _turn_in(points[:, 0]):  # Files that were joined together may repeat lines.
        points = points[np.sort(np.unique(points[:, ::2], axis=0, return_index=True)[1])]
    if turn := _turn_in(points[:, 0]):
        raise sheet.error(
            int(points[turn, 3]),
            f"the steps of this run go back and forth, here from {points[turn - 1, 0]:,.0f} to "
            f"{points[turn, 0]:,.0f}; if it was resumed, delete the lines that it abandoned, or "
            "else sort the file by steps",
        )
    steps, seconds, scores, numbers = (points[::-1] if points[0, 0] > points[-1, 0] else points).T
    is_repeated = np.diff(steps) == 0
    if last is not None:
        # Rounding keeps 0.3 of 10 steps from being a little over 3.
        bounds = steps - max(round(last * steps[-1], 6), 0.5)
        starts = np.where(bounds > 0, np.searchsorted(steps, bounds, side="right"), 0)
        sums = np.concatenate([[0], scores.cumsum()])
        scores = (sums[1:] - sums[starts]) / (np.arange(1, len(sums)) - starts)
    elif len(clashes := np.flatnonzero(is_repeated & (np.diff(scores) != 0))):
        raise sheet.error(
            int(numbers[clashes[0] :][:2].max()),
            "an earlier line has another score for this label, game and seed at step "
            f"{steps[clashes[0]]:,.0f}; if each line is an episode, give --last",
        )
    return np.column_stack([steps, seconds, scores]).compress(np.append(~is_repeated, True), axis=0)


def _turn_in(steps: Array) -> int | None:
    """The index of the first step that goes the other way than those before it."""
    rises, falls = np.diff(steps) > 0, np.diff(steps) < 0
    return int(max(rises.argmax(), falls.argmax())) + 1 if rises.any() and falls.any() else None


def _score_of(file: Path, run: _Run, curve: Array) -> Score:
    (steps, seconds, score), (random, expert) = curve[-1].tolist(), _baselines_of(run.env_id)
    plan = Plan(
        env_id=run.env_id,
        options={},
        settings={},
        seed=0,
        length={"steps": int(steps)},
        label=run.label,
    )
    return Score(
        origin=file,
        plan=plan,
        game=plan.game,
        seed=run.seed,
        steps=int(steps),
        seconds=None if math.isnan(seconds) else seconds,
        score=score,
        random=random,
        expert=expert,
        curve=curve,
        is_imported=True,
    )


@functools.cache
def _baselines_of(env_id: str) -> tuple[float, float | None]:
    """Random play's and the expert's scores at default options, which reference results hold."""
    for known in reference_scores():
        if known.env_id == env_id:
            return known.random, known.expert
    is_scaled = is_measured_against_expert(_native.game_name(env_id))
    expert = evaluate(env_id, "expert", FINAL_EPISODES).mean if is_scaled else None
    return evaluate(env_id, "random", FINAL_EPISODES).mean, expert
