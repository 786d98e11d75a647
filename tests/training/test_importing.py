"""Other people's results, from CSV files."""

import pandas as pd
import pytest

from gridcade.experiments import report

CLEAN = """label,game,seed,steps,score
DQN,breakout,0,500000,310.5
DQN,breakout,0,1000000,1200.25
DQN,breakout,1,500000,290
DQN,breakout,1,1000000,900.5
Q(λ),pacman,0,1000000,4100
"""


def saved_by_pandas(path, **how):
    path.write_text(CLEAN, "utf-8")
    table = pd.read_csv(path).astype({"seed": float, "steps": float})
    table.iloc[::-1, ::-1].to_csv(path, **how)


@pytest.fixture
def clean(tmp_path):
    (tmp_path / "theirs.csv").write_text(CLEAN, "utf-8")
    return tmp_path / "theirs.csv"


def test_they_stand_beside_ours_and_are_marked(clean, run):
    made = report([clean, run], reference=True)
    rows = {(row["setting"], row["game"]): row for row in made.rows}
    theirs, ours = rows["DQN (imported)", "breakout"], made.settings["reference"]["breakout"][0]
    assert (theirs["runs"], theirs["steps"], theirs["score"]) == (2, 10**6, 1050.375)
    assert theirs["normalised"] == pytest.approx(ours.normalise(1050.375))
    assert [row["imported"] for row in made.rows] == ["imported" in r["setting"] for r in made.rows]
    assert f"DQN (imported): from {clean}" in str(made)
    line = made.figures()["curves"].axes[0].lines[0]
    assert line.get_xydata().tolist() == [[5e5, 300.25], [1e6, 1050.375]]


@pytest.mark.parametrize(
    "save",
    [
        lambda path: saved_by_pandas(path),
        lambda path: saved_by_pandas(path, sep=";", decimal=",", encoding="utf-8-sig"),
        lambda path: saved_by_pandas(path, sep="\t", index=False, float_format="%e"),
        lambda path: saved_by_pandas(path, quoting=1, lineterminator="\r\n"),
        lambda path: path.write_text("sep=,\n" + CLEAN + ",,,,\n\n", "utf-8"),
        lambda path: path.write_text(CLEAN + CLEAN, "utf-8"),
        lambda path: path.write_text(CLEAN.replace(",", " , ").replace("label", "Label"), "utf-8"),
        lambda path: path.write_text(CLEAN.replace("pacman", "Pac-Man"), "utf-8"),
        lambda path: path.write_text(
            CLEAN.replace("1000000", '"1,000,000"').replace("1200.25", '"1,200.25"'), "utf-8"
        ),
    ],
)
def test_a_file_as_programs_save_it_gives_the_same_report(save, clean):
    expected = report(clean).rows
    save(clean)
    assert report(clean).rows == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed,", "run,", "no header with the columns label, game, seed, steps, score"),
        ("900.5", "", "line 5: score is ''; it must be a number"),
        ("900.5", "nan", "line 5: score is 'nan'; it must be a finite number"),
        ("900.5", "900,5", "line 5: it has more cells than the header"),
        ("pacman", "pong", "line 6: .*pong"),
        ("Q(λ)", "", "line 6: label is empty"),
        ("Q(λ)", "\x1b[2J", "line 6: label is .*no control characters"),
        ("1,500000", "1,0.5", "line 4: steps is '0.5'; it must be a whole number"),
        ("1,500000", "0,500000", "line 4: an earlier line has another score"),
        (CLEAN, "", "is empty"),
        (CLEAN, CLEAN.split()[0], "no results"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, message, clean):
    clean.write_text(CLEAN.replace(old, new), "utf-8")
    with pytest.raises(ValueError, match=message):
        report(clean)


def test_runs_of_unlike_lengths_are_drawn_only_where_all_were_measured(clean):
    points = [(0, 500, 50), (0, 1000, 100), (1, 250, 25), (1, 500, 60)]
    lines = [CLEAN.split()[0], *(f"a,pacman,{seed},{at},{score}" for seed, at, score in points)]
    clean.write_text("\n".join(lines))
    drawn = report(clean).figures()["curves"].axes[0].lines
    assert [line.get_xydata().tolist() for line in drawn[:2]] == [[[500, 55]], [[750, 80]]]
    assert "its runs of pacman have from 500 to 1,000 steps" in str(report(clean))


def test_labels_that_look_the_same_are_one(clean):
    clean.write_text(CLEAN.replace("DQN", "é\xa0 b", 1).replace("DQN", "e\u0301 b"), "utf-8")
    assert list(report(clean).settings) == ["Q(λ) (imported)", "é b (imported)"]


def test_a_reports_points_can_be_imported_again(run, tmp_path):
    ours = report(run)
    pd.DataFrame(ours.points()).to_csv(tmp_path / "points.csv")
    again = report(tmp_path / "points.csv")
    for name in ("score", "steps", "seconds"):
        assert again.rows[0][name] == pytest.approx(ours.rows[0][name])


def test_a_report_never_replaces_its_input(clean, cli):
    file = clean.rename(clean.with_name("report.csv"))
    assert "it is also an input" in cli("report", file, "-o", file.parent, status=2)
    assert file.read_text("utf-8") == CLEAN
    assert "name a folder for the figures" in cli("report", file, "--format", "pdf", status=2)
