"""A report's curves and profiles, and how they show labels."""

import re

import matplotlib
import numpy as np
import pytest
from rliable import library

from gridcade.experiments import report
from gridcade.experiments.reporting.selection import PALETTE


def lines_in(figure, panel=0):
    return {line.get_label(): line for line in figure.axes[panel].lines}


def legend_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_the_profile_is_rliables(scores, tmp_path):
    (axes,) = report(tmp_path).figures()["profiles"].axes
    thresholds, shares = (values[::20] for values in axes.lines[0].get_data())
    theirs, _ = library.create_performance_profile({"a": scores}, thresholds, reps=10)
    np.testing.assert_allclose(shares, theirs["a"])
    assert len(set(shares)) > 5


def test_curves_have_bands_and_linear_axes(scores, tmp_path):
    made = report(tmp_path)
    panels = made.figures()["curves"].axes
    for axes, row in zip(panels, made.rows, strict=True):
        assert (axes.get_title(), axes.get_xscale(), axes.get_yscale()) == (
            row["game"],
            "linear",
            "linear",
        )
        steps, curve = axes.lines[0].get_data()
        assert (steps[0], steps[-1]) == (1e6, 2e6)
        assert curve[-1] == pytest.approx(row["score"] or row["normalised"])
        assert len(axes.collections) == 1


@pytest.mark.parametrize("chosen_by", ["run", "learner"])
def test_every_difference_in_the_task_is_named_whatever_the_label(chosen_by, tmp_path, write_run):
    task = {"flicker": "0.9", "view": "3"}
    own = (task if chosen_by == "learner" else {}) | {"dtype": "float32"}
    write_run(tmp_path, "breakout", 0, 0.5, label="Mine", options=task | own, observation=own)
    alone = report(tmp_path, rename={"Mine": "Ours"})
    for shown in (str(alone), alone.as_csv(), alone.as_latex()):
        assert "flicker=0.9, view=3" in shown and "dtype" not in shown
    for figure in alone.figures().values():
        assert legend_of(figure)[0] == "Ours, flicker=0.9, view=3"
    said = str(report(tmp_path, reference=True))
    assert "Not comparable in breakout: the runs played with different flicker, view." in said


def test_a_run_of_unknown_length_is_shown_as_such_and_pooled_with_no_other(tmp_path, write_run):
    write_run(tmp_path, "pacman", 0, 0.5, label="Mine", steps=None, curve=[])
    made = report(tmp_path, reference=True)
    assert made.rows[0]["steps"] is None and re.search(r"Mine +1 +unknown +60.0", str(made))
    assert "Not comparable in pacman: the length of some runs is unknown." in made.notes
    assert {"reference, 1M steps", "reference, 100M steps"} <= made.settings.keys()
    assert "steps & unknown" in made.as_latex()
    assert "Mine (final score; unknown length)" in lines_in(made.figures()["curves"])
    assert report(tmp_path).figures("seconds", "loss")
    write_run(tmp_path, "pacman", 1, 0.5, label="Mine")
    assert {*report(tmp_path).settings} == {
        "Mine, length=unknown, planned as 2,000,000 steps",
        "Mine, length=2,000,000 steps",
    }


def test_a_label_keeps_its_colour_in_every_figure_and_selection(two, tmp_path):
    figures = report(tmp_path, reference=True).figures(curves="loss")
    alone = report(tmp_path, only="discount=0.9").figures()
    (colour,) = {
        lines_in(f)["discount=0.9"].get_color() for f in [*figures.values(), *alone.values()]
    }
    assert colour in set(PALETTE) - {lines_in(figures["curves"])["discount=0.5"].get_color()}
    red = report(tmp_path, colours={"discount=0.9": "red"}).figures()["curves"]
    assert lines_in(red)["discount=0.9"].get_color() == "red"


def test_curves_go_by_seconds_and_show_any_logged_number(two, tmp_path, cli):
    made = report(tmp_path, reference=True)
    timed = lines_in(made.figures("seconds")["curves"])
    assert timed["discount=0.5"].get_xydata().tolist() == [[4, 10], [8, 30]]
    assert "reference (final score; no times)" in timed
    loss = lines_in(made.figures(curves=["loss"])["log-loss"])["discount=0.5"]
    assert loss.get_xydata().tolist() == [[5e5, 3], [1e6, 2], [2e6, 1.5]]
    cli("report", tmp_path, "--format", "pdf,svg", "--curve", "loss")
    first = (tmp_path / "report-log-loss.pdf").read_bytes()
    assert first.startswith(b"%PDF") and b"Type3" not in first
    assert (tmp_path / "report-curves.svg").exists()
    cli("report", tmp_path, "--format", "pdf", "--curve", "loss")
    assert (tmp_path / "report-log-loss.pdf").read_bytes() == first


@pytest.mark.parametrize(
    ("label", "in_csv", "in_latex"),
    [
        ("=cmd|x", "'=cmd|x", r"=cmd\textbar{}x"),
        (r"_$\bad$", r"_$\bad$", r"\_\$\textbackslash{}bad\$"),
        ("5% & {a--b}", "5% & {a--b}", r"5\% \& \{a-{}-b\}"),
    ],
)
def test_a_label_stays_text(label, in_csv, in_latex, tmp_path, write_run):
    write_run(tmp_path, "pacman", 0, 0.5, label=label)
    made = report(tmp_path)
    assert made.as_csv().splitlines()[1].startswith(in_csv + ",")
    assert f"game & {in_latex} \\\\" in made.as_latex()
    assert legend_of(made.figures()["curves"])[0] == label
    made.save(tmp_path, formats="png,svg")


def test_no_matplotlib_setting_changes_a_reports_pictures(tmp_path, write_run):
    write_run(tmp_path, "pacman", 0, 0.5)

    def pictures():
        made = report(tmp_path)
        return [made._repr_html_(), *(path.read_bytes() for path in made.save(tmp_path))]

    usual = pictures()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        assert pictures() == usual
        assert matplotlib.rcParams["text.usetex"]


def test_old_curves_are_told_from_new_ones(tmp_path, write_run):
    for seed in range(4):
        write_run(tmp_path, "pacman", seed, 0.5, old=seed < 2)
    made = report(tmp_path)
    assert made.rows[0]["runs"] == 4
    assert "curves of their training episodes" in made.notes[0]
    ends = {k: line.get_ydata()[-1] for k, line in lines_in(made.figures()["curves"]).items()}
    assert ends["default (training episodes, 2 of 4 runs)"] == 12.5
    assert ends["default (2 of 4 runs)"] == ends["default"] == 60
