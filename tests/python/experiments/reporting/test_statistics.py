"""The statistics of a report, against rliable and by simulation."""

import numpy as np
import pytest
from rliable import metrics
from scipy import stats

from gridcade._native import wilson_interval
from gridcade.experiments.reporting.statistics import (
    improvement,
    improvement_interval,
    iqm,
    iqm_interval,
)

TRIALS = 2000
each_count = pytest.mark.parametrize("runs", [3, 5, 10])
each_shape = pytest.mark.parametrize(
    "draw",
    [
        pytest.param(lambda rng, size: rng.normal(size=size), id="normal"),
        pytest.param(lambda rng, size: rng.lognormal(0, 0.75, size), id="a long tail above"),
        pytest.param(lambda rng, size: -rng.exponential(size=size), id="a long tail below"),
    ],
)


def coverage(intervals, true):
    return np.mean([low <= true <= high for low, high in intervals])


@each_count
@each_shape
@pytest.mark.parametrize(
    ("means", "shared"),
    [
        pytest.param([0], None, id="one game"),
        pytest.param([0, 0, 0], None, id="like games"),
        pytest.param([0, 2, 3, 7, 12], None, id="unlike games"),
        pytest.param([0, 1, 2, 3, 4], 0.9, id="one network for all games"),
    ],
)
def test_the_interval_holds_the_true_iqm_nine_times_in_ten(means, shared, draw, runs):
    rng = np.random.default_rng(0)

    def table(count):
        luck = draw(rng, (count, len(means)))
        if shared:
            luck = shared * draw(rng, (count, 1)) + (1 - shared) * luck
        return means + luck

    def strata(scores):
        return [scores] if shared else np.hsplit(scores, len(means))

    true = iqm([table(200_000)])
    assert coverage([iqm_interval(strata(table(runs))) for _ in range(TRIALS)], true) >= 0.9


def test_the_interval_is_students_for_three_runs_and_no_wider_than_it_need_be_for_many():
    scores = np.array([1.0, 2.5, 7.0])
    students = stats.ttest_1samp(scores, 0).confidence_interval()
    assert iqm_interval([scores[:, None]]) == pytest.approx(students, rel=1e-4)
    rng = np.random.default_rng(0)
    assert coverage([iqm_interval([rng.normal(size=(40, 1))]) for _ in range(TRIALS)], 0) < 0.97
    assert iqm_interval([scores[:1, None], scores[:, None]]) is None


def test_one_games_interval_is_tukey_and_mclaughlins():
    scores = np.random.default_rng(0).lognormal(size=10)
    clipped = np.clip(scores, *np.sort(scores)[[2, -3]])
    error = (((clipped - clipped.mean()) ** 2).sum() / (6 * 5)) ** 0.5
    theirs = stats.t.interval(0.95, 5, stats.trim_mean(scores, 0.25), error)
    assert iqm_interval([scores[:, None]]) == pytest.approx(theirs, rel=1e-4)


def test_the_overall_interval_is_the_one_that_the_manual_defines():
    scores = np.random.default_rng(0).normal([0, 0.5, 1, 3, 4], 0.4, (5, 5))
    clipped = np.clip(scores, *np.sort(scores, axis=None)[[3, -4]])
    squares = ((clipped - clipped.mean(axis=0)) ** 2).sum(axis=0)
    kept_in_a_game, kept = 3, 13
    variances = squares * kept_in_a_game / (kept_in_a_game - 1) / kept**2
    freedom = variances.sum() ** 2 / (variances**2 / (kept_in_a_game - 1)).sum()
    margin = stats.t.ppf(0.975, int(freedom)) * variances.sum() ** 0.5
    means = [stats.trim_mean(scores, 0.25, None), np.sort(scores.repeat(4))[25:75].mean()]
    expected = min(means) - margin, max(means) + margin
    assert iqm_interval(np.hsplit(scores, 5)) == pytest.approx(expected, rel=1e-4)


def test_the_iqm_and_the_probability_of_improvement_are_rliables():
    ours, theirs = np.random.default_rng(0).integers(0, 6, (2, 7, 3))
    assert iqm([ours]) == pytest.approx(metrics.aggregate_iqm(ours))
    assert improvement([*zip(ours.T, theirs.T, strict=True)]) == pytest.approx(
        metrics.probability_of_improvement(ours, theirs)
    )


@each_count
@pytest.mark.parametrize("leads", [[0], [1], [3], [0, 1, 2]])
def test_the_interval_of_an_improvement_holds_too(leads, runs):
    rng = np.random.default_rng(0)
    trials = [
        [(rng.normal(lead, size=runs), rng.normal(size=runs)) for lead in leads] for _ in range(300)
    ]
    true = stats.norm.cdf(np.divide(leads, 2**0.5)).mean()
    assert coverage([improvement_interval(games, True) for games in trials], true) >= 0.9


def test_a_profiles_band_is_wilsons():
    wilsons = stats.binomtest(2, 5).proportion_ci(method="wilson")
    assert wilson_interval(0.4, 5) == pytest.approx(list(wilsons), rel=1e-4)
