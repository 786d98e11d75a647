"""TensorBoard's events, and evaluations on held-out levels."""

import csv
import json

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gridcade
from gridcade.experiments import report
from gridcade.train import Checkpoint, train


def scalars(folder, tag):
    return [
        (event.step, event.value) for event in EventAccumulator(str(folder)).Reload().Scalars(tag)
    ]


def logged(folder, column):
    with (folder / "log.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row[column]]
    return [(int(row["steps"]), pytest.approx(float(row[column]))) for row in rows]


def test_tensorboard_reads_each_update_once_across_a_resume(own_run):
    train("pacman", own_run, steps=1280, resume=True)
    assert [step for step, _ in scalars(own_run, "train/entropy")] == list(range(64, 1281, 64))
    assert scalars(own_run, "train/value_loss") == logged(own_run, "value_loss")
    assert scalars(own_run, "score/training") == logged(own_run, "mean_score")


def test_held_out_levels_are_scored_as_it_goes_and_change_nothing(run, quick, tmp_path):
    result = quick("pacman", tmp_path, steps=640, levels=range(5), held_out=range(5, 99))
    assert result["mean"] == json.loads((run / "result.json").read_text())["mean"]
    for name, array in Checkpoint.load(run).weights.items():
        assert (Checkpoint.load(tmp_path).weights[name] == array).all()
    unseen = gridcade.evaluate("pacman", tmp_path, levels=range(5, 99))
    assert result["held_out"]["mean"] == unseen.mean != result["mean"]
    assert scalars(tmp_path, "score/held_out")[-1] == (640, pytest.approx(unseen.mean))
    assert report(tmp_path, held_out=True).rows[0]["score"] == unseen.mean
    quick("pacman", tmp_path / "fewer", steps=640, levels=range(2), held_out=range(5, 99))
    assert "played with different levels" in str(report(tmp_path))
    made = report(tmp_path, held_out=True)
    assert "Not comparable" not in str(made)
    assert all("held-out" in path.name for path in made.save(tmp_path))

    with pytest.raises(
        ValueError, match="held_out is 7:9, but the run to resume has held_out 5:99"
    ):
        train("pacman", tmp_path, steps=6400, resume=True, held_out="7:9")
    train("pacman", tmp_path, steps=6400, resume=True)
    points = scalars(tmp_path, "score/held_out")
    assert [step for step, _ in points] == [*range(0, 641, 64), *range(960, 6401, 320)]
    assert points == logged(tmp_path, "held_out_score")
    with pytest.raises(ValueError, match="has no held-out levels"):
        report(run, held_out=True)


def test_held_out_levels_must_be_unseen(cli, tmp_path):
    words = ["train", "pacman", "--set", "levels=0:100", "--held-out", "99:200", "-o", tmp_path]
    assert "share some with the training levels" in cli(*words, status=2)
    assert not list(tmp_path.iterdir())
