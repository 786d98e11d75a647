"""Statistics over runs: those that Agarwal et al. (2021) recommend in "Deep reinforcement learning
at the edge of the statistical precipice", with intervals that hold for as few as three runs.

Their bootstrap intervals hold the true value only 75% of the time with three. These come from
formulas instead, whose coverage test_statistics.py shows by simulation.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from gridcade import _native
from gridcade.aliases import Array

#: Groups of independent runs. Each has a row for a run, and a column for each game that it played.
Strata: TypeAlias = Sequence[Array]
Interval: TypeAlias = tuple[float, float]

_Z95 = 1.959964


def pooled(strata: Strata) -> Array:
    return np.concatenate([stratum.ravel() for stratum in strata])


def iqm(strata: Strata) -> float:
    """The mean without the lowest and highest quarters, rounded down."""
    return _native.interquartile_mean(pooled(strata).tolist())


def iqm_interval(strata: Strata) -> Interval | None:
    """One game gets Tukey and McLaughlin's t interval of a trimmed mean.

    For several games it is a stratified variant of ours, which docs/experiments.md defines.
    One run says nothing about the spread, so there is none if a stratum has no more.
    """
    if min(map(len, strata)) < 2:
        return None
    scores = np.sort(pooled(strata))
    trimmed, centres = len(scores) // 4, [iqm(strata)]
    kept = len(scores) - 2 * trimmed
    # With several games the quartiles may fall in gaps between them. The few runs that lie inside
    # then understate the spread, and rounding the quarters down moves the mean.
    if sum(stratum.shape[1] for stratum in strata) > 1:
        trimmed //= 2
        edges = np.clip(np.arange(len(scores) + 1) / len(scores), 0.25, 0.75)
        centres.append(float(np.average(scores, weights=np.diff(edges))))
    variances, freedoms = np.zeros((2, len(strata)))
    for i, stratum in enumerate(strata):
        runs = stratum.clip(scores[trimmed], scores[-1 - trimmed]).sum(axis=1)
        freedoms[i] = len(runs) - 2 * (len(runs) // 4) - 1
        variances[i] = runs.var() * len(runs) * (freedoms[i] + 1) / freedoms[i] / kept**2
    if (variance := variances.sum()) == 0:
        return min(centres), max(centres)
    freedom = 1 / ((variances / variance) ** 2 / freedoms).sum()
    margin = _native.student_t95(max(1, math.floor(freedom + 1e-9))) * math.sqrt(variance)
    return min(centres) - margin, max(centres) + margin


def improvement(games: Sequence[tuple[Array, Array]]) -> float:
    """The mean over games of the probability that a run of the first beats one of the second."""
    return float(
        np.mean([(np.sign(ours[:, None] - theirs).mean() + 1) / 2 for ours, theirs in games])
    )


def improvement_interval(
    games: Sequence[tuple[Array, Array]], are_independent: bool
) -> Interval | None:
    """Newcombe's (2006) score interval for the Mann-Whitney statistic, his method 5."""
    if min(len(runs) for pair in games for runs in pair) < 2:
        return None
    true = np.linspace(0, 1, 10_001)
    shape = (1 - true) / (2 - true) + true / (1 + true)
    sizes = [(len(ours), len(theirs)) for ours, theirs in games]
    variances = [true * (1 - true) * (1 + ((m + n) / 2 - 1) * shape) / m / n for m, n in sizes]
    variance = np.mean(variances, axis=0) / (len(games) if are_independent else 1)
    plausible = true[(true - improvement(games)) ** 2 <= _Z95**2 * variance]
    return float(plausible[0]), float(plausible[-1])
