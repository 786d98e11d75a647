"""Sums up a setting's runs in each game, and overall. `Report.rows` lists these summaries."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, TypeAlias

import numpy as np

from gridcade._env.options import brief
from gridcade.experiments.reporting import statistics
from gridcade.experiments.reporting.comparison import Setting, strata_of, with_scale
from gridcade.experiments.reporting.run_scores import Score, known_steps
from gridcade.experiments.reporting.statistics import iqm, iqm_interval

Summary: TypeAlias = dict[str, Any]

OVERALL = "overall"


def summaries_of(label: str, setting: Setting, against: Setting | None) -> Iterator[Summary]:
    for game, scores in setting.items():
        points = strata_of(scores, lambda score: score.score)
        in_points = {"score": iqm(points), "score_ci95": iqm_interval(points)}
        yield _summary_of(label, game, scores) | in_points | improvement_of({game: scores}, against)
    if scaled := with_scale(setting):
        games = {score.game: setting[score.game] for score in scaled}
        yield _summary_of(label, OVERALL, scaled) | improvement_of(games, against)


def _summary_of(label: str, game: str, scores: Sequence[Score]) -> Summary:
    def mean(name: str) -> float | None:
        """Only the runs that record the number count."""
        values = [value for score in scores if (value := getattr(score, name)) is not None]
        return fmean(values) if values else None

    summary = {
        "setting": label,
        "game": game,
        "runs": sum(map(len, strata_of(scores, lambda score: 0))),
        "steps": round(fmean(steps)) if (steps := known_steps(scores)) else None,
        **dict.fromkeys(("score", "score_ci95", "normalised", "ci95")),
        "seconds": mean("seconds"),
        "truncated_share": mean("truncated_share"),
        "imported": scores[0].is_imported,
        "options": conditions_in_words(scores) or None,
    }
    if all(score.has_scale for score in scores):
        strata = strata_of(scores, lambda score: score.normalise(score.score))
        summary |= {"normalised": iqm(strata), "ci95": iqm_interval(strata)}
    return summary


def conditions_in_words(scores: Iterable[Score]) -> str:
    """Lists the options in which their conditions differ from the games' defaults."""
    options = {
        f"{name}={brief(value)}"
        for score in scores
        for name, value in score.conditions.items()
        if name != "common" or len(score.plan.suffixes) == 1
    }
    return ", ".join(sorted(options))


def unnamed_in(label: str, options: str | None) -> str:
    """Lists the options that the label doesn't show, as when the user wrote the label."""
    return ", ".join(one for one in (options or "").split(", ") if one not in label.split(", "))


def improvement_of(ours: Setting, theirs: Setting | None) -> Summary:
    """Compares the games that both have. It is empty if there is no setting to compare with."""
    if theirs is None:
        return {}
    pairs = [(ours[game], theirs[game]) for game in ours if game in theirs]
    if not pairs or any(own is other for own, other in pairs):
        return {"improvement": None, "improvement_ci95": None}
    games = [
        (np.array([s.score for s in own]), np.array([s.score for s in other]))
        for own, other in pairs
    ]
    are_independent = all(len(scores[0].plan.suffixes) == 1 for pair in pairs for scores in pair)
    return {
        "improvement": statistics.improvement(games),
        "improvement_ci95": statistics.improvement_interval(games, are_independent),
    }


def flattened(summary: Summary) -> Summary:
    """Each interval becomes two numbers."""
    flat: Summary = {}
    for name, value in summary.items():
        if name.endswith("ci95"):
            stem = name.removesuffix("ci95")
            flat[stem + "low"], flat[stem + "high"] = value or (None, None)
        else:
            flat[name] = value
    return flat
