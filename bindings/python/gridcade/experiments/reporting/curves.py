"""Brings the curves of several runs together, as an IQM with its interval at each point."""

import dataclasses
from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import fmean

import numpy as np

from gridcade import _native
from gridcade.aliases import Array
from gridcade.experiments.reporting.comparison import Setting, scores_of, strata_of
from gridcade.experiments.reporting.run_scores import LIKE_STEPS, Score, known_steps
from gridcade.experiments.reporting.statistics import iqm, iqm_interval
from gridcade.runs.folder import LOG
from gridcade.runs.log import points_of, read_log

#: These follow the order of a curve's columns.
UNITS = ("steps", "seconds")
_MOST_POINTS = 100
#: Each logged number's name gives the settings whose runs have it, with it as their curve.
Logged = dict[str, dict[str, Setting]]


@dataclasses.dataclass(frozen=True)
class Curve:
    places: Array
    values: Array
    #: A row for each place, or None.
    intervals: Array | None


def curve_of(scores: Sequence[Score], unit: str, normalised: bool) -> Curve | None:
    """Runs with one budget are lined up by the share that each has done, so all reach the end.

    It spans what every run's curve does. None if that is nothing, or if a run has no such unit.
    """
    ends = [getattr(score, unit) for score in scores]
    places = [score.curve[:, UNITS.index(unit)] for score in scores]
    if not scores or None in ends or any(np.isnan(own).any() or not len(own) for own in places):
        return None
    steps = known_steps(score for score in scores if "steps" in score.plan.length)
    if steps and max(steps) > LIKE_STEPS * min(steps) and any(len(own) > 1 for own in places):
        ends = [max(ends)] * len(ends)
    shares = [own / end if end else own + 1 for own, end in zip(places, ends, strict=True)]
    first, last = max(own[0] for own in shares), min(own[-1] for own in shares)
    grid = np.unique(np.concatenate(shares))
    if not len(grid := grid[(first <= grid) & (grid <= last)]):
        return None
    grid = grid[np.unique(np.linspace(0, len(grid) - 1, _MOST_POINTS).round().astype(int))]
    values = {}
    for score, own in zip(scores, shares, strict=True):
        points = np.interp(grid, own, score.curve[:, 2])
        values[id(score)] = score.normalise(points) if normalised else points
    along = strata_of(scores, lambda score: values[id(score)])
    at_each = [[stratum[..., i] for stratum in along] for i in range(len(grid))]
    intervals = [iqm_interval(strata) for strata in at_each]
    return Curve(
        places=grid * fmean(ends),
        values=np.array([iqm(strata) for strata in at_each]),
        intervals=None if None in intervals else np.array(intervals),
    )


def at_the_end(score: Score) -> Score:
    """Replaces the curve by one point, which is the final score."""
    end = np.array([[score.steps, score.seconds, score.score]], float)
    return dataclasses.replace(score, curve=end)


def with_logged(settings: Mapping[str, Setting], names: Sequence[str]) -> Logged:
    found: Logged = {name: {} for name in names}
    known: dict[str, None] = {}
    for label, score in scores_of(settings) if names else ():
        if score.origin is None or score.is_imported:
            continue
        with suppress(_native.BadFile, FileNotFoundError):  # The report's notes have said so.
            log, suffix = read_log(score.origin / LOG), score.plan.suffixes[score.game]
            known |= {column: None for entry in log for column in entry if column not in UNITS}
            for name in names:
                if points := points_of(log, name + suffix) or points_of(log, name):
                    curve = _smoothed(np.array(points, float))
                    logged = dataclasses.replace(score, curve=curve, is_training_curve=False)
                    found[name].setdefault(label, {}).setdefault(score.game, []).append(logged)
    for name in (name for name in names if not found[name]):
        raise ValueError(
            f"no run has logged {name!r}; they have logged: {', '.join(known) or 'nothing'}"
        )
    return found


def _smoothed(points: Array) -> Array:
    """Each point becomes the mean of a stretch, and stands at its end."""
    parts = np.array_split(points, min(len(points), _MOST_POINTS))
    return np.array([(*part[-1, :2], part[:, 2].mean()) for part in parts])
