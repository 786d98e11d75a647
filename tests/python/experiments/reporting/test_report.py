"""A report's rows and tables, and its command."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from rliable import metrics

from gridcade import _native
from gridcade.experiments import report

ROOT = Path(__file__).parents[4]


def test_a_notebook_shows_a_table_and_curves_and_a_label_stays_text(tmp_path):
    (tmp_path / "a.csv").write_text("label,game,seed,steps,score\n<b>x,pacman,0,5,10\n")
    shown = report(tmp_path / "a.csv")._repr_html_()
    assert "<td>&lt;b&gt;x" in shown and "<b>" not in shown
    assert "data:image/png" in shown


def test_the_rows_have_rliables_iqm_with_an_interval(scores, games, tmp_path):
    made = report(tmp_path)
    assert not made.notes
    assert [row["game"] for row in made.rows] == [*games, "overall"]
    for row, table in zip(made.rows, [*np.hsplit(scores, 3), scores], strict=True):
        assert row["normalised"] == pytest.approx(metrics.aggregate_iqm(table))
        assert row["ci95"][0] < row["normalised"] < row["ci95"][1]


def test_the_command_gives_a_table_csv_json_and_figures(scores, tmp_path, cli):
    overall = metrics.aggregate_iqm(scores)
    assert f"{overall:.3f}" in cli("report", tmp_path, tmp_path / "run-0")
    rows = list(csv.DictReader(io.StringIO(printed := cli("report", tmp_path, "--csv"))))
    assert (rows[-1]["runs"], float(rows[-1]["normalised"])) == ("45", pytest.approx(overall))
    assert printed == (tmp_path / "report.csv").read_text()
    printed = json.loads(cli("report", tmp_path, "--json", "-o", tmp_path / "new" / "place"))
    assert printed == json.loads((tmp_path / "new/place/report.json").read_text())
    assert sorted(run["normalised"] for run in printed["runs"]) == pytest.approx(
        sorted(scores.flat)
    )
    for name in ("curves", "profiles"):
        assert Image.open(tmp_path / f"report-{name}.png").width > 600


def test_episodes_that_were_cut_off_show_beside_the_mean(tmp_path, write_run):
    for seed, share in enumerate((0.1, 0.14)):
        write_run(tmp_path, "breakout", seed, 0.5, truncated_share=share)
    write_run(tmp_path, "breakout", 2, 0.5, old=True)
    made = report(tmp_path)
    assert re.search(r"cut off\n.* 12.0%\n", str(made))
    assert made.records()[0]["truncated_share"] == pytest.approx(0.12)
    assert r"\dag12\%" in made.as_latex()


def test_settings_are_chosen_renamed_and_compared(two, tmp_path, cli):
    words = ["--rename", "discount=0.9=γ=0.9", "--only", "γ=0.9", "--against", "discount=0.5"]
    made = json.loads(cli("report", tmp_path, *words, "--json"))
    assert {(row["setting"], round(row["improvement"] * 9, 9)) for row in made["rows"]} == {
        ("γ=0.9", 8)
    }
    assert r"game & $\gamma$=0.9 \\" in (tmp_path / "report.tex").read_text()
    order = ["discount=0.9", "discount=0.5"]
    assert list(report(tmp_path, only=order).settings) == order
    assert report(tmp_path).improvement(*order[::-1])[0] == pytest.approx(1 / 9)
    frame = pd.DataFrame(report(tmp_path).records()).astype({"options": float})  # No run has any.
    pd.testing.assert_frame_equal(
        frame, pd.read_csv(io.StringIO(report(tmp_path).as_csv())), check_dtype=False
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--only fast", "no setting 'fast'; the settings are: 'discount=0.5', 'discount=0.9'"),
        ("--rename discount=0.5=discount=0.9", "two settings would be called"),
        ("--rename discount=0.5=", "it must be some text"),
        ("--colour discount=0.5=bright", "not a colour"),
        ("--format png,jpeg", "must be one of: png, pdf, svg"),
        ("--x-axis hours", "must be steps or seconds"),
        ("--curve gain", "they have logged: episodes, loss, mean_score"),
    ],
)
def test_a_mistake_writes_nothing(words, message, two, tmp_path, cli):
    assert message in cli("report", tmp_path, *words.split(), status=2)
    assert not list(tmp_path.glob("report*"))


def test_the_tables_are_written_in_any_locale_and_though_matplotlib_fails(tmp_path, write_run):
    write_run(tmp_path / "λ", "pacman", 0, 0.5, label="PPO(λ)")
    write_run(tmp_path / "λ", "pacman", 0, 0.5, label="PPO(λ)")
    odd = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "MPLBACKEND": "none!"}
    command = [sys.executable, "-m", "gridcade", "report", ".", "--rename", "PPO(λ)=Q(λ)"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | odd, capture_output=True)
    assert b"none!" in done.stderr
    assert "Q(λ)" in (tmp_path / "report.csv").read_text("utf-8")
    assert "λ/run-1 is left out" in (tmp_path / "report.tex").read_text("utf-8")


def test_released_results_are_read():
    made = report(ROOT / "tests/fixtures/stored")
    assert {row["game"] for row in made.rows} >= {"breakout", "overall"}
    assert any("release 0.1" in note for note in made.notes)


def test_the_reference_follows_its_protocol_and_stands_beside_a_users_runs(tmp_path, write_run):
    made = report(reference=True)
    assert not made.notes
    for game in _native.games_of_family(""):
        runs = made.settings["reference"][game]
        assert [run.seed for run in runs] == [0, 1, 2, 3, 4]
        for run in runs:
            assert (run.plan.length, run.plan.options) == (
                {"steps": 100_000_000},
                {"obs": "sparse"},
            )
            assert run.plan.settings == _native.settings_for(game, {}), "run the reference again"
            assert len(run.curve) == 24
            assert run.curve[-1, ::2].tolist() == [run.steps, run.score]

    write_run(tmp_path, "pacman", 0, 0.5)
    beside = report(tmp_path, reference=True)
    assert {label: list(games) for label, games in beside.settings.items()} == {
        "default": ["pacman"],
        "reference": ["pacman"],
    }
    assert "different lengths (1,000,000 steps and 2,000,000 steps)" in str(beside)
