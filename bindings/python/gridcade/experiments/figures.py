"""Draws a report's learning curves and performance profiles."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from gridcade.aliases import Array
from gridcade.experiments.comparison import Setting, with_scale
from gridcade.experiments.runs import Run
from gridcade.experiments.statistics import interval, iqm, share_above
from gridcade.train.curve import label_axes

_POINTS = 50
_THRESHOLDS = 200
_BAND_RESAMPLES = 1000
_PANELS_IN_A_ROW = 3
_COLOURS = [colour for colour in matplotlib.color_sequences["tab10"] if len(set(colour)) > 1]


def learning_curves(settings: dict[str, Setting]) -> Figure:
    """A panel for each game, and one for all of them, with the IQM over runs and its interval."""
    games = sorted({game for setting in settings.values() for game in setting})
    count = len(games) + (len(games) > 1)
    columns = min(count, _PANELS_IN_A_ROW)
    rows = math.ceil(count / columns)
    figure = _figure(max(7, 4 * columns), 3.2 * rows + 0.6, settings)
    panels = [figure.add_subplot(rows, columns, i + 1) for i in range(count)]
    for axes, game in zip(panels, games, strict=False):
        for label, setting in settings.items():
            _plot_curves(axes, [setting.get(game, [])], _style_of(label, settings), raw=True)
        runs = [run for setting in settings.values() for run in setting.get(game, [])]
        # Runs with other options have other baselines.
        is_one_task = len({(run.random, run.expert) for run in runs}) == 1
        label_axes(axes, game, *((runs[0].random, runs[0].expert) if is_one_task else (None, None)))
    if len(games) > 1:
        for label, setting in settings.items():
            _plot_curves(panels[-1], with_scale(setting), _style_of(label, settings), raw=False)
        label_axes(panels[-1], "overall", 0, 1)
        panels[-1].set_ylabel("normalised score")
    _add_legend(figure)
    return figure


def performance_profiles(settings: dict[str, Setting]) -> Figure:
    """The share of runs, over all games, whose normalised score is above each threshold."""
    figure = _figure(7, 4.2, settings)
    axes = figure.subplots()
    scores = {
        label: [
            np.array([run.normalise(run.score) for run in runs]) for runs in with_scale(setting)
        ]
        for label, setting in settings.items()
    }
    everything = np.concatenate([[0, 1], *(game for games in scores.values() for game in games)])
    thresholds = np.linspace(everything.min(), 1.02 * everything.max(), _THRESHOLDS)
    for label, games in scores.items():
        if games:
            margins = [game - thresholds[:, None] for game in games]
            _plot_band(axes, thresholds, margins, share_above, _style_of(label, settings))
    axes.set(xlabel="normalised score", ylabel="share of runs that score more", ylim=(-0.02, 1.02))
    axes.grid(alpha=0.25)
    _add_legend(figure)
    return figure


def _figure(width: float, height: float, settings: dict[str, Setting]) -> Figure:
    return Figure(figsize=(width, height + 0.11 * len(settings)), layout="constrained")


def _style_of(label: str, settings: dict[str, Setting]) -> dict[str, Any]:
    turn, colour = divmod(list(settings).index(label), len(_COLOURS))
    return {"label": label, "color": _COLOURS[colour], "linestyle": ("-", "-.", ":")[turn % 3]}


def _plot_curves(
    axes: Any, games: Sequence[Sequence[Run]], style: dict[str, Any], raw: bool
) -> None:
    """Only over the steps that every run has a score for."""
    games = [drawn for runs in games if (drawn := [run for run in runs if run.curve])]
    if not games:
        return
    first = max(run.curve[0][0] for runs in games for run in runs)
    last = min(run.curve[-1][0] for runs in games for run in runs)
    if first > last:
        return
    steps = np.linspace(first, last, _POINTS)

    def scores_of(run: Run) -> Any:
        scores = np.interp(steps, *np.transpose(run.curve))
        return scores if raw else run.normalise(scores)

    scores = [np.stack([scores_of(run) for run in runs], axis=1) for runs in games]
    _plot_band(axes, steps / 1e6, scores, iqm, style | ({"marker": "o"} if first == last else {}))


def _plot_band(
    axes: Any,
    places: Array,
    games: Sequence[Array],
    statistic: Callable[[Array], Array],
    style: dict[str, Any],
) -> None:
    """Each game has a row for each place, and a column for each run."""
    axes.plot(places, statistic(np.concatenate(games, axis=1)), **style)
    bands: Any = [interval(rows, statistic, _BAND_RESAMPLES) for rows in zip(*games, strict=True)]
    if bands[0] is not None:
        axes.fill_between(places, *np.transpose(bands), color=style["color"], alpha=0.2, lw=0)


def _add_legend(figure: Figure) -> None:
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.get_lines()}
    if not lines:
        return
    letters_in_a_row = 11 * figure.get_figwidth()
    columns = max(1, int(letters_in_a_row // (max(map(len, lines)) + 6)))
    legend = figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns)
    for text in legend.get_texts():
        text.set_parse_math(False)
