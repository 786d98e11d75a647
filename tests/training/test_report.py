import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from rliable import library, metrics

from gridcade import _native
from gridcade.experiments import report
from gridcade.experiments.figures import learning_curves, performance_profiles

ROOT = Path(__file__).parents[2]
GAMES = ["breakout", "pacman", "shooter"]


def write_run(top, game, seed, normalised, given=None, **changes):
    """Random play scores 10 and the expert 110."""
    folder, score = top / f"run-{len(list(top.glob('*')))}", 10 + 100 * normalised
    folder.mkdir(parents=True)
    result = {
        "format_version": 1,
        "game": game,
        "id": _native.games()[game],
        "options": {"obs": "sparse"},
        "settings": _native.settings_for(game, given or {}),
        "given": list(given or {}),
        "learner": "native",
        "threads": 1,
        "seed": seed,
        "length": {"steps": 2_000_000},
        "steps": 2_000_000,
        "mean": score,
        "random": 10,
        "expert": 110,
    }
    (folder / "result.json").write_text(json.dumps(result | changes))
    log = f"steps,episodes,mean_score\n500000,0,\n1000000,4,10\n2000000,2,{score}\n"
    (folder / "log.csv").write_text(log)
    return folder


@pytest.fixture
def scores(tmp_path):
    """With fewer runs a bootstrap has so few outcomes that its percentiles jump."""
    scores = np.random.default_rng(0).lognormal([-1.5, -0.5, 0], 0.3, (15, 3))
    for (seed, game), score in np.ndenumerate(scores):
        write_run(tmp_path, GAMES[game], seed, score)
    return scores


def test_the_iqm_and_its_interval_are_rliables(scores, tmp_path):
    made = report(tmp_path)
    assert not made.notes
    np.random.seed(0)  # noqa: NPY002
    tables = {"overall": scores, **{game: scores[:, [i]] for i, game in enumerate(GAMES)}}
    points, intervals = library.get_interval_estimates(
        tables, lambda table: np.array([metrics.aggregate_iqm(table)]), reps=3000
    )
    assert [row["game"] for row in made.rows] == [*GAMES, "overall"]
    for row in made.rows:
        theirs = intervals[row["game"]].ravel()
        assert row["normalised"] == pytest.approx(points[row["game"]].item())
        assert row["ci95"] == pytest.approx(theirs, abs=0.07 * np.ptp(theirs))


def test_the_profile_is_rliables(scores, tmp_path):
    (axes,) = performance_profiles(report(tmp_path).settings).axes
    thresholds, shares = (values[::20] for values in axes.lines[0].get_data())
    theirs, _ = library.create_performance_profile({"a": scores}, thresholds, reps=10)
    np.testing.assert_allclose(shares, theirs["a"])
    assert len(set(shares)) > 5


def test_curves_have_bands_and_linear_axes(scores, tmp_path):
    made = report(tmp_path)
    panels = learning_curves(made.settings).axes
    for axes, row in zip(panels, made.rows, strict=True):
        assert (axes.get_title(), axes.get_xscale(), axes.get_yscale()) == (
            row["game"],
            "linear",
            "linear",
        )
        steps, curve = axes.lines[0].get_data()
        assert (steps[0], steps[-1]) == (1, 2)
        assert curve[-1] == pytest.approx(row["score"] or row["normalised"])
        assert len(axes.collections) == 1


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


def test_a_setting_spans_games_even_where_it_is_one_games_default(tmp_path):
    for game in ("breakout", "pacman"):
        for seed in range(3):
            write_run(tmp_path, game, seed, 0.1)
            write_run(tmp_path, game, seed, 0.2, {"discount": 0.97})
            write_run(tmp_path, game, seed, 0.3, {"discount": 0.99})
    made = report(tmp_path)
    assert not made.notes
    assert {row["setting"]: row["normalised"] for row in made.rows if not row["score"]} == (
        pytest.approx({"default": 0.1, "discount=0.97": 0.2, "discount=0.99": 0.3})
    )


@pytest.mark.parametrize(
    ("changes", "label", "note"),
    [
        ({"options": {"obs": "sparse", "lives": "1"}}, "lives=1", "played with different lives"),
        ({"length": {"steps": 5}}, "length=5 steps", "different lengths"),
        ({"id": "Gridcade/PacMan-v1"}, "id=Gridcade/PacMan-v1", "the rules differ"),
        ({"settings": {"discount": 0.5}}, "discount=0.5", "one run gives no interval"),
    ],
)
def test_runs_that_differ_are_never_pooled(changes, label, note, tmp_path):
    for seed in range(3):
        write_run(tmp_path, "pacman", seed, 0.5)
    write_run(tmp_path, "pacman", 3, 0.9, **changes)
    made = report(tmp_path)
    (odd,) = (row for row in made.rows if row["runs"] == 1 and row["game"] == "pacman")
    assert label in odd["setting"]
    assert odd["ci95"] is None
    assert note in str(made)


def test_what_else_spoils_a_comparison_is_said(tmp_path):
    for seed, threads in enumerate((1, 2)):
        write_run(tmp_path, "pacman", seed, 0.5, length={"seconds": 60}, threads=threads)
    first = write_run(tmp_path, "breakout", 0, 0.5, expert=None)
    shutil.copytree(first, first / "finished-100")
    repeat = write_run(tmp_path, "breakout", 0, 0.5, expert=None)
    said = str(made := report(tmp_path))
    assert "timed on different numbers of threads (1 and 2)" in said
    assert "were run on different games" in said
    assert "breakout has no normalised score" in said
    assert f"{repeat} is left out: it repeats the seed of {first}" in said
    assert "finished-100" not in said
    assert len(made.save(tmp_path)) == 4


def test_text_from_a_result_stays_text(tmp_path):
    write_run(tmp_path, "pacman", 0, 0.5, settings={"=cmd": r"$\bad$"})
    result = tmp_path / "run-0" / "result.json"
    result.write_text(json.dumps(json.loads(result.read_text()) | {"given": ["=cmd"]}))
    made = report(tmp_path)
    assert made.as_csv().splitlines()[1].startswith("'=cmd")
    made.save(tmp_path)


def test_released_results_are_read():
    made = report(ROOT / "tests/fixtures/stored")
    assert {row["game"] for row in made.rows} >= {"breakout", "overall"}
    assert any("release 0.1" in note for note in made.notes)


def test_the_reference_follows_its_protocol_and_stands_beside_a_users_runs(tmp_path):
    made = report(reference=True)
    assert not made.notes
    for game in _native.newest_games():
        runs = made.settings["reference"][game]
        assert [run.seed for run in runs] == [0, 1, 2, 3, 4]
        for run in runs:
            assert (run.length, run.options) == ({"steps": 100_000_000}, {"obs": "sparse"})
            assert run.settings == _native.settings_for(game, {}), "run the reference again"
            assert len(run.curve) == 50

    write_run(tmp_path, "pacman", 0, 0.5)
    beside = report(tmp_path, reference=True)
    assert {label: list(games) for label, games in beside.settings.items()} == {
        "default": ["pacman"],
        "reference": ["pacman"],
    }
    assert "different lengths (100,000,000 steps and 2,000,000 steps)" in str(beside)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("result.json", "{", "result.json is damaged"),
        ("result.json", "[]", "result.json is damaged"),
        ("result.json", '{"format_version": 1}', "result.json is damaged"),
        ("result.json", '{"format_version": 2}', "upgrade Gridcade"),
        ("log.csv", "steps\n1", "log.csv is damaged"),
    ],
)
def test_a_damaged_file_is_named(file, text, message, cli, tmp_path):
    (write_run(tmp_path, "pacman", 0, 0.5) / file).write_text(text)
    assert message in cli("report", tmp_path, status=1)
    assert not list(tmp_path.glob("report*"))


def test_a_folder_without_runs_is_an_error(cli, tmp_path):
    assert "there is no run in" in cli("report", tmp_path, status=1)
    assert "there is no folder" in cli("report", tmp_path / "none", status=1)
    assert "name a folder" in cli("report", status=2)
