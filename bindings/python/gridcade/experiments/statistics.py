"""Statistics over runs, as Agarwal et al. (2021) recommend in "Deep reinforcement learning at the
edge of the statistical precipice". The tests check them against that paper's library, rliable."""

from collections.abc import Callable, Sequence

import numpy as np

from gridcade.aliases import Array

RESAMPLES = 10_000


def iqm(scores: Array) -> Array:
    """The mean along the last axis, without the lowest and highest quarters, rounded down."""
    count = scores.shape[-1]
    return np.asarray(np.sort(scores)[..., count // 4 : count - count // 4].mean(-1))


def share_above(scores: Array) -> Array:
    """For a performance profile: along the last axis, the share of scores that are above 0."""
    return np.asarray((scores > 0).mean(-1))


def interval(
    games: Sequence[Array],
    statistic: Callable[[Array], Array] = iqm,
    resamples: int = RESAMPLES,
) -> tuple[float, float] | None:
    """The 95% percentile interval of a statistic of all the scores, by the stratified bootstrap.

    ``games`` has a score for each run of each game, and runs are resampled within their game. One
    run says nothing about the spread, so there is no interval if a game has no more.
    """
    if min(map(len, games)) < 2:
        return None
    rng = np.random.default_rng(0)
    drawn = [rng.choice(np.sort(scores), (resamples, len(scores))) for scores in games]
    low, high = np.percentile(statistic(np.concatenate(drawn, axis=1)), [2.5, 97.5])
    return float(low), float(high)
