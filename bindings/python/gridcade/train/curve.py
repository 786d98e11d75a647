"""Draws a run's learning curve."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridcade.aliases import PathLike
from gridcade.files import replacing
from gridcade.train.checkpoint import Checkpoint

_POINTS = 50


def curve_of(log: Sequence[Mapping[str, float]]) -> list[tuple[int, float]]:
    """Steps, and the mean score of the episodes that ended in the fiftieth of the run till then."""
    rows = np.array([(row["steps"], row["episodes"], row["score_sum"]) for row in log])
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

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    curves = {"training episodes": curve_of(run.log), "held-out levels": run.held_out_scores}
    for label, points in curves.items():
        if points:
            steps, scores = np.transpose(points)
            axes.plot(steps / 1e6, scores, label=label)
    axes.plot(result["steps"] / 1e6, result["mean"], "ko", label="final evaluation")
    label_axes(axes, run.game, result["random"], result["expert"])
    figure.legend(loc="outside lower center", ncols=5, fontsize="small")
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=100)
