"""Draws a run's learning curve."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridcade.aliases import PathLike
from gridcade.files import replacing

_POINTS = 60


def plot_curve(axes: Any, log: Sequence[Mapping[str, float]], label: str) -> None:
    """Each point is the mean score of the episodes that ended in a sixtieth of the run."""
    rows = np.array([(row["steps"], row["episodes"], row["score_sum"]) for row in log])
    parts = [part for part in np.array_split(rows, _POINTS) if part[:, 1].sum() > 0]
    steps = [part[-1, 0] / 1e6 for part in parts]
    axes.plot(steps, [part[:, 2].sum() / part[:, 1].sum() for part in parts], label=label)


def plot_references(axes: Any, result: Mapping[str, Any]) -> None:
    for name, style in (("expert", "--"), ("random", ":")):
        if result[name] is not None:
            axes.axhline(result[name], color="grey", linestyle=style, label=name)
    axes.set(title=result["game"], xlabel="million steps", ylabel="score")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.25)


def save_curve(
    path: PathLike, log: Sequence[Mapping[str, float]], result: Mapping[str, Any]
) -> None:
    from matplotlib.figure import Figure  # Slow to import, and only needed at the end.

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    plot_curve(axes, log, "training episodes")
    axes.plot(result["steps"] / 1e6, result["mean"], "o", label="final evaluation")
    plot_references(axes, result)
    figure.legend(loc="outside lower center", ncols=4)
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=100)
