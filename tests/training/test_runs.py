import csv
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from PIL import Image

import gridcade
from gridcade.train import Checkpoint, Settings, train

ROOT = Path(__file__).parents[2]
SMALL = Settings(num_envs=8, rollout_steps=8, minibatch_size=32, width=64)
QUICK = {"max_episode_steps": 40, "view": 7}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "pacman"
    train("pacman", folder, steps=640, settings=SMALL, levels=range(5), **QUICK)
    return folder


def weights(folder):
    return torch.cat([p.flatten() for p in Checkpoint.load(folder).learner["network"].values()])


def test_a_run_leaves_a_log_a_curve_and_the_final_evaluation(run, cli):
    assert Image.open(run / "curve.png").width > 300
    rows = list(csv.DictReader(io.StringIO((run / "log.csv").read_text())))
    assert [int(row["steps"]) for row in rows] == list(range(64, 641, 64))
    mean = json.loads((run / "result.json").read_text())["mean"]
    assert gridcade.evaluate("pacman", run).mean == mean
    ours, random = json.loads(cli("eval", "--agent", f"{run},random", "--json"))["results"]
    assert ours["mean"] == mean
    assert random["options"] == ours["options"]


def test_steps_and_a_seed_reproduce_a_run(run, tmp_path):
    for seed in (0, 1):
        folder = tmp_path / str(seed)
        train("pacman", folder, steps=640, seed=seed, settings=SMALL, levels=range(5), **QUICK)
        assert torch.equal(weights(folder), weights(run)) == (seed == 0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_to_the_same_weights(stop, command, tmp_path):
    words = ["train", "breakout", "--steps", "400000", "--set", "max_episode_steps=40", "-o"]
    with subprocess.Popen([*command, *words, tmp_path / "a"], stderr=subprocess.PIPE) as process:
        while not (tmp_path / "a" / "log.csv").exists():
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.2)
        process.send_signal(stop)
        assert (b"--resume" in process.stderr.read()) == (stop == signal.SIGINT)
    assert not (tmp_path / "a" / "result.json").exists()
    train("breakout", tmp_path / "a", resume=True)
    train("breakout", tmp_path / "b", steps=400_000, max_episode_steps=40)
    assert torch.equal(weights(tmp_path / "a"), weights(tmp_path / "b"))


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("train pacman -o RUN", 1, "is not empty"),
        ("train pacman -o RUN --resume --seed 5", 2, "has seed 0"),
        ("train pacman -o RUN --resume --set lives=1", 2, "options differ"),
        ("train shooter -o RUN --resume", 2, "trained on pacman"),
        ("train pacman -o new --resume", 1, "no checkpoint"),
        ("train pacman -o new --minutes 0", 2, "above 0"),
        ("train pacman -o new --seed -1", 2, "negative"),
        ("train pacman -o new --device abacus", 2, "device 'abacus'"),
        ("train pacman -o new --set obs=rgb", 2, "reads obs=packed"),
        ("eval --agent RUN --set view=9", 2, "view is 9, but the checkpoint needs 7"),
        ("eval shooter --agent RUN", 2, "trained on pacman"),
        ("record --agent RUN --set obs=planes -o a.gif", 2, "the checkpoint needs packed"),
    ],
)
def test_a_mistake_changes_nothing(words, status, message, run, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = {file: file.read_bytes() for file in run.iterdir()}
    assert message in cli(
        *[run if word == "RUN" else word for word in words.split()], status=status
    )
    assert {file: file.read_bytes() for file in run.iterdir()} == before
    assert not list(tmp_path.iterdir())


def test_a_checkpoint_plays_other_levels_and_can_be_recorded(run, cli, tmp_path):
    assert gridcade.evaluate("pacman", run, 2, levels=range(9, 12)).options["levels"] == "9:12"
    assert "levels" not in gridcade.evaluate("pacman", run, 2, levels=None).options
    cli("record", "--agent", run / "checkpoint.pt", "-o", tmp_path / "a.replay")
    score = gridcade.Replay.load(tmp_path / "a.replay").score
    assert f"score {score} in" in cli("watch", "--agent", run)


def test_a_path_in_csv_stays_text(run, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(run, '=1+1,"x"')
    printed = cli("eval", "--agent", '=1+1,"x"', "--episodes", 1, "--csv")
    assert next(csv.DictReader(io.StringIO(printed)))["agent"] == '\'=1+1,"x"'


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_bad_checkpoint_is_refused_without_running_its_code(run, tmp_path):
    path = tmp_path / "bad.pt"
    whole = (run / "checkpoint.pt").read_bytes()
    stored = torch.load(run / "checkpoint.pt")
    middle = len(whole) // 2
    for write, message in [
        (lambda: path.write_bytes(whole[:middle]), "damaged"),
        (
            lambda: path.write_bytes(whole[:middle] + b"\x01" * 999 + whole[middle + 999 :]),
            "damaged",
        ),
        (lambda: torch.save(stored | {"log": MakesAFolder(tmp_path / "ran")}, path), "damaged"),
        (lambda: torch.save({"weight": torch.zeros(1)}, path), "not a Gridcade checkpoint"),
        (lambda: torch.save(stored | {"format_version": 2}, path), "upgrade Gridcade"),
    ]:
        write()
        with pytest.raises(ValueError, match=message):
            gridcade.evaluate("pacman", path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/fixtures/stored/*/run")))
def test_a_stored_checkpoint_plays_as_it_did_and_resumes(stored, tmp_path):
    result = json.loads((stored / "result.json").read_text())
    assert gridcade.evaluate(result["id"], stored).mean == pytest.approx(result["mean"], rel=0.2)
    folder = shutil.copytree(stored, tmp_path / "run")
    assert (
        train(result["id"], folder, steps=result["steps"] + 1, resume=True)["steps"]
        > result["steps"]
    )


def test_the_examples_in_the_docs_run_when_shortened(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "training.md").read_text("utf-8")
    commands = re.findall(r"^gridcade ([^#\n]*)", page, re.M)
    assert commands
    for line in commands:
        short = re.sub(r"--minutes \S+", "--steps 1", line)
        cli(*short.split(), "--set", "max_episode_steps=30")
    source = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S))
    subprocess.run([sys.executable, "-c", source], check=True)
