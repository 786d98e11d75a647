"""Compares runs: a table of their scores with intervals over runs, as text, CSV and JSON."""

import csv
import dataclasses
import io
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gridcade.aliases import PathLike
from gridcade.experiments.comparison import (
    Setting,
    caveats,
    drop_repeats,
    sort_into_settings,
    with_scale,
)
from gridcade.experiments.runs import Run, find_runs, read_runs, reference_runs
from gridcade.experiments.statistics import interval, iqm
from gridcade.extras import require
from gridcade.files import replacing, seed_as_json, write_text

OVERALL = "overall"


@dataclasses.dataclass(frozen=True)
class Report:
    #: For each setting, a row for each game and one whose game is ``overall``. Each has the
    #: ``setting``, ``game``, number of ``runs``, their mean ``steps``, and the IQM of their
    #: ``score`` and ``normalised`` score, with the 95% intervals ``score_ci95`` and ``ci95``.
    rows: list[dict[str, Any]]
    #: What is left out, and which runs can't be compared.
    notes: list[str]
    #: Whether the scores are those on held-out levels.
    held_out: bool
    settings: dict[str, Setting] = dataclasses.field(repr=False)

    def __str__(self) -> str:
        score = "held-out score" if self.held_out else "score"
        header = ["game", "setting", "runs", "steps", score, "normalised", "95% interval"]
        rows = sorted(self.rows, key=lambda row: (row["game"] == OVERALL, row["game"]))
        table = aligned([header, *map(_cells_of, rows)], words=2)
        return "\n\n".join([table, "\n".join(self.notes)]).rstrip()

    def as_dict(self) -> dict[str, Any]:
        runs = [
            {
                "setting": label,
                **{name: getattr(run, name) for name in ("game", "folder", "steps", "score")},
                "seed": seed_as_json(run.seed),
                "normalised": run.normalise(run.score) if run.has_scale else None,
            }
            for label, games in self.settings.items()
            for runs in games.values()
            for run in runs
        ]
        return {
            "format_version": 1,
            "held_out": self.held_out,
            "rows": self.rows,
            "notes": self.notes,
            "runs": runs,
        }

    def as_csv(self) -> str:
        text = io.StringIO()
        table = csv.writer(text, lineterminator="\n")
        plain = ["runs", "steps", "score"]
        table.writerow(
            ["setting", "game", *plain, "score_low", "score_high", "normalised", "low", "high"]
        )
        for row in self.rows:
            words = [_as_words(row["setting"]), _as_words(row["game"])]
            scores = [*(row[name] for name in plain), *(row["score_ci95"] or (None, None))]
            table.writerow([*words, *scores, row["normalised"], *(row["ci95"] or (None, None))])
        return text.getvalue()

    def save(self, folder: PathLike) -> list[Path]:
        """Writes the table as CSV and JSON, and the two figures. Returns their paths."""
        require("matplotlib", "train")
        from gridcade.experiments.figures import learning_curves, performance_profiles

        folder, stem = Path(folder), "report-held-out" if self.held_out else "report"
        texts = {
            folder / f"{stem}.csv": self.as_csv(),
            folder / f"{stem}.json": json.dumps(self.as_dict(), indent=2) + "\n",
        }
        figures = {
            folder / f"{stem}-curves.png": learning_curves(self.settings),
            folder / f"{stem}-profiles.png": performance_profiles(self.settings),
        }
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            write_text(path, text)
        for path, figure in figures.items():
            if self.held_out:
                figure.suptitle("on held-out levels")
            with replacing(path) as draft:
                figure.savefig(draft, format="png", dpi=120)
        return [*texts, *figures]


def report(
    folders: PathLike | Iterable[PathLike] = (), *, reference: bool = False, held_out: bool = False
) -> Report:
    """Compares all the runs in and below the folders.

    ``reference`` adds the reference results for the same games, or for all if there is no folder.
    ``held_out`` takes the runs' scores on their held-out levels.
    """
    tops = [Path(top) for top in ([folders] if isinstance(folders, str | os.PathLike) else folders)]
    if not tops and not reference:
        raise ValueError("name a folder of runs, or ask for the reference results")
    if held_out and reference:
        raise ValueError("the reference results have no held-out levels")
    finished, unfinished = find_runs(tops)
    if tops and not finished:
        raise FileNotFoundError(f"no run in {', '.join(map(str, tops))} has finished")
    runs = [run for folder in finished for run in read_runs(folder, held_out)]
    settings = sort_into_settings(runs)
    notes = [f"{folder} is left out: it has failed, or is unfinished." for folder in unfinished]
    notes += drop_repeats(settings)
    if reference:
        games = {run.game for run in runs}
        ours = [run for run in reference_runs() if run.game in games or not games]
        for setting in sort_into_settings(ours).values():
            settings["reference"] = setting
    rows = [row for label, setting in settings.items() for row in _rows_of(label, setting)]
    return Report(rows, [*notes, *caveats(settings)], held_out, settings)


def _rows_of(label: str, setting: Setting) -> Iterator[dict[str, Any]]:
    for game, runs in setting.items():
        scores = np.array([run.score for run in runs])
        yield _row_of(label, game, [runs]) | {
            "score": float(iqm(scores)),
            "score_ci95": interval([scores]),
        }
    if scaled := with_scale(setting):
        yield _row_of(label, OVERALL, scaled)


def _row_of(label: str, game: str, games: Sequence[Sequence[Run]]) -> dict[str, Any]:
    every = [run for runs in games for run in runs]
    row = {"setting": label, "game": game, "runs": len(every)}
    row |= {"steps": round(np.mean([run.steps for run in every]))}
    row |= dict.fromkeys(("score", "score_ci95", "normalised", "ci95"))
    if not all(run.has_scale for run in every):
        return row
    scores = [np.array([run.normalise(run.score) for run in runs]) for runs in games]
    return row | {"normalised": float(iqm(np.concatenate(scores))), "ci95": interval(scores)}


def _cells_of(row: dict[str, Any]) -> list[str]:
    def cell(name: str, form: str) -> str:
        return "-" if row[name] is None else form.format(row[name])

    counts = [cell("runs", "{}"), cell("steps", "{:,}"), cell("score", "{:,.1f}")]
    scores = [cell("normalised", "{:.3f}"), cell("ci95", "{0[0]:.3f} - {0[1]:.3f}")]
    return [row["game"], row["setting"], *counts, *scores]


def aligned(rows: Sequence[Sequence[str]], words: int) -> str:
    """A table whose first ``words`` columns are flush left, and the rest flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if i < words else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    )


def _as_words(text: str) -> str:
    """A spreadsheet takes text that starts with a sign for a formula, but not after a quote."""
    return "'" + text if text.startswith(tuple("=+-@\t\r")) else text
