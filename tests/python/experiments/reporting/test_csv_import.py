"""Other people's results, from CSV files."""

import re
import tracemalloc
from pathlib import Path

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
def read(tmp_path):
    """Reports a file of these lines."""

    def made(*lines, header="label,game,seed,steps,score", **how):
        (tmp_path / "some.csv").write_text("\n".join([header, *lines]), "utf-8")
        return report(tmp_path / "some.csv", **how)

    return made


def one_run(*points):
    return [f"a,pacman,0,{steps},{score}" for steps, score in points]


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
        ("900.5", "n/a", "line 5: score is 'n/a'; it must be a number"),
        ("900.5", '"900,5"', "line 5: score is '900,5', but the decimal mark is '.' in line 2"),
        ("290", '"290', "line 4: it is not valid CSV"),
        ("1,500000", "1,2.500", "line 4: steps is '2.500'; it must be a whole number"),
        ("1,500000", ",500000", "line 4: seed is empty"),
        ("900.5", "nan", "line 5: score is 'nan'; it must be a finite number"),
        ("900.5", "900,5", "line 5: it has more cells than the header"),
        ("pacman", "pong", "line 6: .*pong"),
        ("Q(λ)", "", "line 6: label is empty"),
        ("Q(λ)", "\x1b[2J", "line 6: label is .*no control characters"),
        ("1,500000", "1,0.5", "line 4: steps is '0.5'; it must be a whole number"),
        ("1,500000", "0,1000000", "line 4: an earlier line has another score"),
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


@pytest.mark.parametrize("unused", ['"64,64"', "0.5", '"1.234,5"', '"two\nlines"'])
def test_an_unused_column_changes_nothing(unused, read):
    lines = [f"a,pacman,0,1000,12.345,{unused}", f"a,pacman,1,1000,13.512,{unused}"]
    made = read(*lines, header="label,game,seed,steps,score,hidden")
    assert made.rows[0]["score"] == pytest.approx(12.9285)


def test_a_seeds_name_does_not_set_the_decimal_mark(read):
    assert read('a,pacman,"1,5",1000,12.345').rows[0]["score"] == 12.345


def test_the_mark_before_an_exponent_is_a_decimal_mark(read):
    row = read("a;pacman;0;5.000E+03;1.250", header="label;game;seed;steps;score").rows[0]
    assert (row["steps"], row["score"]) == (5000, 1.25)


def test_a_file_has_one_decimal_mark(read):
    lines = ["a;pacman;0;2.500;8,2", "a;pacman;0;5.000;1.250"]
    row = read(*lines, header="label;game;seed;steps;score").rows[0]
    assert (row["steps"], row["score"]) == (5000, 1250)


@pytest.mark.parametrize(
    ("point", "message"),
    [
        (("5.000", 8), "steps is '5.000', which may be 5 or 5000"),
        ((5000, '"1,250"'), "score is '1,250', which may be 1.25 or 1250"),
        ((5000, "nan"), "score is 'nan'; it must be a finite number"),
    ],
)
def test_where_no_number_shows_the_mark_an_unusual_one_is_refused(point, message, read):
    with pytest.raises(ValueError, match=message):
        read(*one_run(point))


@pytest.mark.parametrize(
    "seed",
    [
        "run-1__MIN",
        "run-1 - score__MAX",
        "mean",
        "Std. Dev.",
        "score_std",
        "mean (3 seeds)",
        "NaN",
        "-",
    ],
)
def test_a_summary_or_a_missing_seed_is_no_run(seed, read):
    with pytest.raises(ValueError, match=r"line 3: seed is .*must name one run"):
        read("a,pacman,run-1,10,5", f"a,pacman,{seed},10,5")


def test_other_names_are_seeds_and_a_note_lists_them(read):
    seeds = ["mean-field-1", "run-1 - ep_rew_mean", "minimax", "7", "7.0"]
    made = read(*(f"a,pacman,{seed},10,5" for seed in seeds))
    assert made.rows[0]["runs"] == 4
    assert "counts as a run: 'mean-field-1', 'run-1 - ep_rew_mean', 'minimax'." in str(made)


@pytest.mark.parametrize(
    ("last", "score", "said"),
    [
        (None, 3, "that of its last step"),
        (0.01, 3, "its mean over the last 1% of its steps"),
        (0.1, 51.5, "its mean over the last 10% of its steps"),
        (0.35, 603 / 7, "its mean over the last 35% of its steps"),
        (1, 95.15, "its mean over the last 100% of its steps"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_score_is_the_mean_of_the_last_share_that_was_asked_for(order, last, score, said, read):
    made = read(*one_run(*enumerate([100] * 19 + [3], start=1))[::order], last=last)
    assert made.rows[0]["score"] == made.points()[-1]["score"] == pytest.approx(score)
    assert f"a run's score is {said}" in str(made)


def test_episodes_that_end_on_one_step_all_count_in_a_mean(read, tmp_path, cli):
    lines = one_run((10, 50), (20, 1), (20, 1), (20, 7))
    with pytest.raises(ValueError, match=r"line 5: .* give --last"):
        read(*lines)
    assert "pacman,1,20,3.0," in cli("report", tmp_path / "some.csv", "--last", "0.5", "--csv")


def test_last_needs_a_share_and_a_file(clean, run):
    with pytest.raises(ValueError, match="above 0 and at most 1"):
        report(clean, last=10)
    with pytest.raises(ValueError, match="last is for CSV files"):
        report(run, last=0.1)


@pytest.mark.parametrize("last", [None, 0.5])
def test_steps_that_go_back_and_forth_are_refused(last, read):
    with pytest.raises(ValueError, match=r"line 4: .* back and forth, here from 210 to 105"):
        read(*one_run((100, 1), (210, 2), (105, 3), (200, 4)), last=last)


@pytest.mark.parametrize(
    "games", [["Breakout-v0"], ["breakout", "minatar_asterix"], ["Breakout", "Asterix-MinAtar"]]
)
def test_a_name_of_either_breakout_is_refused_with_both_choices(games, read):
    with pytest.raises(ValueError, match=r"line 2: .*Gridcade/Breakout-v0 .* minatar_breakout "):
        read(*(f"a,{game},0,10,5" for game in games))


def test_the_other_inputs_of_a_report_can_make_breakout_unclear(read, tmp_path):
    read("a,breakout,0,10,5")
    with pytest.raises(ValueError, match="either of two games"):
        report([tmp_path / "some.csv", "minatar"], reference=True)


@pytest.mark.parametrize(
    "games",
    [
        {"breakout": "breakout", "PacMan-v0": "pacman"},
        {"breakout": "breakout", "minatar_breakout": "minatar_breakout"},
        {"Gridcade/Breakout-v0": "breakout", "minatar_asterix": "minatar_asterix"},
        {
            "MinAtar/Breakout-v0": "minatar_breakout",
            "MinAtar/Breakout-v1": "minatar_breakout_minimal",
            "Breakout-MinAtar": "minatar_breakout_gymnax",
        },
    ],
)
def test_a_clear_name_is_read_as_its_game_and_protocol(games, read):
    made = read(*(f"a,{game},0,10,5" for game in games))
    assert list(made.settings["a (imported)"]) == sorted(games.values())


def test_lines_without_a_score_are_left_out_and_counted(read):
    made = read(*one_run((10, 1), (20, ""), (30, 3), (40, "")))
    assert (made.rows[0]["steps"], made.rows[0]["score"]) == (30, 3)
    assert "2 lines are left out for having no score" in str(made)


@pytest.mark.parametrize("last", [None, 0.1])
def test_a_run_whose_only_step_is_0_has_a_result(last, read, tmp_path):
    made = read(*one_run((0, 7)), reference=True, last=last)
    assert (made.rows[0]["steps"], made.rows[0]["score"]) == (0, 7)
    assert made.figures()


def test_reading_takes_a_few_times_the_files_size(clean):
    report(clean)  # The first report reads the reference results.
    lines = [f"DQN,pacman,{i % 5},{100 * i},{i / 8}" for i in range(30_000)]
    clean.write_text("\n".join([CLEAN.split()[0], *lines]))
    tracemalloc.start()
    try:
        assert report(clean).rows[0]["runs"] == 5
        assert tracemalloc.get_traced_memory()[1] < 4 * clean.stat().st_size
    finally:
        tracemalloc.stop()


def test_the_manuals_functions_convert_other_tools_files(tmp_path, monkeypatch, run):
    page = (Path(__file__).parents[4] / "docs/experiments.md").read_text("utf-8")
    exec(re.search(r"```py\n(import pandas.*?)```", page, re.S)[1], convert := {})
    monkeypatch.chdir(tmp_path)
    Path("monitor.csv").write_text('#{"t_start": 0}\nr,l,t\n1.0,10,0.1\n5.0,30,0.2\n')
    names = [f"run-{seed} - score{end}" for seed in (1, 2) for end in ("", "__MIN", "__MAX")]
    Path("wandb.csv").write_text(
        f"global_step,run-1 - _step,{','.join(names)}\n10,0,1,1,1,,,\n20,1,2,2,2,4,4,4\n"
    )
    tables = {
        "board": convert["from_tensorboard"](str(run), "score/evaluation"),
        "sb3": convert["from_sb3"]("monitor.csv"),
        "wandb": convert["from_wandb"]("wandb.csv"),
    }
    joined = pd.concat(table.assign(label=label) for label, table in tables.items())
    joined.assign(game="pacman").to_csv("theirs.csv")
    rows = [row for row in report("theirs.csv").rows if row["game"] == "pacman"]
    assert [(row["runs"], row["steps"], row["score"]) for row in rows] == [
        (1, 640, pytest.approx(report(run).rows[0]["score"])),
        (1, 40, 5),
        (2, 20, 3),
    ]
