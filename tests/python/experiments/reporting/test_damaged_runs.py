"""Folders with a spoilt file, an unknown game or no run."""

import numpy as np
import pytest

from gridcade.experiments import report


@pytest.mark.parametrize("old", [True, False])
@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("", "log.csv is empty"),
        ("steps,episodes,mean_score\n1000000,4,10\n20", "log.csv is cut short, at step 1,000,000"),
        ("steps\nmany", "line 2: steps is 'many'"),
        ("\ufeffsteps;episodes;mean_score\r\n1,00E+06;4;10\r\n2,00E+06;2;12,5\r\n", None),
    ],
)
def test_a_spoilt_log_gets_a_note_and_stops_nothing(text, note, old, tmp_path, write_run):
    folders = [write_run(tmp_path, "pacman", seed, 0.5, old=old) for seed in range(2)]
    (folders[0] / "log.csv").write_text(text, "utf-8")
    made = report(tmp_path)
    said = [one for one in made.notes if "log.csv" in one]
    assert [note in one for one in said] == [True] * bool(note)
    assert made.rows[0]["runs"] == 2
    assert made.save(tmp_path)
    if not note:
        np.testing.assert_equal(*(run.curve for run in made.settings["default"]["pacman"]))


def test_runs_of_a_game_that_is_not_installed_are_reported(tmp_path, write_run):
    for old in (False, True):
        folder = write_run(tmp_path, "pacman", int(old), 0.5, old=old, options={"drops": "3"})
        text = (folder / "result.json").read_text()
        (folder / "result.json").write_text(
            text.replace("pacman", "hail").replace("PacMan", "Hail")
        )
    made = report(tmp_path, reference=True)
    assert [made.rows[0][name] for name in ("game", "setting", "runs")] == ["hail", "drops=3", 2]
    assert "There are no reference results for hail." in made.notes
    assert made.save(tmp_path)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("result.json", "{", "result.json is damaged"),
        ("result.json", "[]", "result.json is damaged"),
        ("result.json", '{"format_version": 1}', "result.json is damaged"),
        ("result.json", '{"format_version": 4}', "upgrade Gridcade"),
    ],
)
def test_a_damaged_file_is_named(file, text, message, cli, tmp_path, write_run):
    (write_run(tmp_path, "pacman", 0, 0.5) / file).write_text(text)
    assert message in cli("report", tmp_path, status=1)
    assert not list(tmp_path.glob("report*"))


def test_a_folder_without_runs_is_an_error(cli, tmp_path):
    assert "there is no run in" in cli("report", tmp_path, status=1)
    assert "there is no folder" in cli("report", tmp_path / "none", status=1)
    assert "name a folder" in cli("report", status=2)
