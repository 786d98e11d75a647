"""Draws a run's learning curve."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridcade.aliases import PathLike
from gridcade.files import replacing
from gridcade.train.checkpoint import Checkpoint

_POINTS = 50


def curve_of(log: Sequence[Mapping[str, float]], suffix: str = "") -> list[tuple[int, float]]:
    """Steps, and the mean score of the episodes that ended in the fiftieth of the run till then."""
    rows = np.array(
        [(row["steps"], row[f"episodes{suffix}"], row[f"score_sum{suffix}"]) for row in log]
    )
    parts = [part for part in np.array_split(rows.reshape(-1, 3), _POINTS) if part[:, 1].sum() > 0]
    return [(int(part[-1, 0]), float(part[:, 2].sum() / part[:, 1].sum())) for part in parts]


def label_axes(axes: Any, game: str, random: float | None, expert: float | None) -> None:
    for name, score, style in (("expert", expert, "--"), ("random", random, ":")):
        if score is not None:
            axes.axhline(score, color="grey", linestyle=style, label=name)
    axes.set(title=game, xlabel="million steps", ylabel="score")
    axes.set_xlim(left=0)
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.grid(alpha=0.25)


def save_curve(path: PathLike, run: Checkpoint, result: Mapping[str, Any]) -> None:
    from matplotlib.figure import Figure  # Slow to import, and only needed at the end.

    count = len(run.suffixes)
    across = min(count, 3)
    down = math.ceil(count / across)
    figure = Figure(figsize=(4 + 3 * across, 1 + 3 * down), layout="constrained")
    for place, (game, suffix) in enumerate(run.suffixes.items()):
        axes = figure.add_subplot(down, across, place + 1)
        own = result["games"][game] if suffix else result
        training = curve_of(run.log, suffix)
        curves = {"training episodes": training, "held-out levels": run.held_out_scores}
        for label, points in curves.items():
            if points:
                steps, scores = np.transpose(points)
                axes.plot(steps / 1e6, scores, label=label)
        axes.plot(result["steps"] / 1e6, own["mean"], "ko", label="final evaluation")
        label_axes(axes, game, own["random"], own["expert"])
    lines, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(lines, labels, loc="outside lower center", ncols=5, fontsize="small")
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=100)
