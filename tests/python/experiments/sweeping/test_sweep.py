import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from gridcade.experiments import SweepFailed, report, sweep
from gridcade.train import Checkpoint, train

SMALL = {"num_envs": 8, "rollout_steps": 8, "width": 16, "hidden_width": 16}
PARAMS = [word for name, value in SMALL.items() for word in ("--param", f"{name}={value}")]
SHORT = [*PARAMS, "--set", "max_episode_steps=20"]


def weights(folder):
    return {name: array.tobytes() for name, array in Checkpoint.load(folder).weights.items()}


def stamps(folder):
    return {
        file: file.stat().st_mtime_ns
        for file in folder.rglob("*")
        if file.is_file() and file.name != ".lock"
    }


def statuses(printed):
    return [run["status"] for run in json.loads(printed)["runs"]]


def test_it_runs_each_combination_once_and_then_only_what_is_new(cli, tmp_path):
    words = ["sweep", "Breakout", "shooter", "--steps", 128, *SHORT, "-o", tmp_path, "--json"]
    runs = json.loads(cli(*words, "--seeds", 1, "--param", "discount=0.9, 9e-1,0.5"))["runs"]
    results = [json.loads(Path(run["folder"], "result.json").read_text()) for run in runs]
    assert [(r["game"], r["settings"]["discount"], r["seed"]) for r in results] == [
        (game, discount, 0) for game in ("breakout", "shooter") for discount in (0.9, 0.5)
    ]
    alone = tmp_path.parent / "alone"
    train("shooter", alone, steps=128, settings={**SMALL, "discount": 0.5}, max_episode_steps=20)
    assert weights(runs[-1]["folder"]) == weights(alone)

    before = stamps(tmp_path)
    again = cli(*words, "--seeds", 2, "--param", "discount=0.5")
    assert statuses(again) == ["skipped", "trained"] * 2
    assert before.items() <= stamps(tmp_path).items()

    before = stamps(tmp_path)
    words += ["--param", "discount=0.5,0.7"]
    message = cli(*words, "--set", "lives=1", status=2)
    assert "lives is 1, but the run in" in message
    assert "learner is torch, but the run in" in cli(*words, "--learner", "torch", status=2)
    words[words.index(128)] = 256
    assert "the length is 256 steps, but the run in" in cli(*words, status=2)
    assert stamps(tmp_path) == before


def test_a_run_that_was_given_a_longer_plan_is_not_taken_for_the_sweeps(cli, tmp_path):
    words = ["sweep", "breakout", "--seeds", 1, *SHORT, "-o", tmp_path, "--json", "--steps"]
    (run,) = json.loads(cli(*words, 128))["runs"]
    train("breakout", run["folder"], steps=256, resume=True)
    assert "has 128 steps then 256 steps" in cli(*words, 256, status=2)


def test_it_has_five_seeds_and_says_when_each_episode_draws(tmp_path, capfd):
    runs = sweep("pacman", tmp_path, settings=SMALL, steps=64, ghosts=[1, 4], max_episode_steps=5)
    assert [run["seed"] for run in runs] == [0, 1, 2, 3, 4]
    assert "each episode draws ghosts from 1,4" in capfd.readouterr().err


def test_each_seed_starts_from_its_own_run_of_an_earlier_sweep(tmp_path):
    how = {"seeds": 2, "steps": 64, "max_episode_steps": 5}
    first = sweep("pacman", tmp_path / "a", settings=SMALL, **how)
    frozen = {**SMALL, "learning_rate": 0}
    second = sweep("pacman", tmp_path / "b", settings=frozen, init_from=tmp_path / "a", **how)
    assert [weights(run["folder"]) for run in second] == [weights(run["folder"]) for run in first]
    assert report(tmp_path / "b").rows[0]["runs"] == 2


def test_a_failed_run_stops_no_other(cli, tmp_path):
    settings = {**SMALL, "learning_rate": [1e30, 1e-3]}
    with pytest.raises(SweepFailed, match="1 of 2 runs failed:\n.*diverged") as failure:
        sweep("breakout", tmp_path, settings=settings, seeds=1, steps=128, max_episode_steps=20)
    assert [run["status"] for run in failure.value.outcomes] == ["failed", "trained"]
    words = ["breakout", "--seeds", 1, "--steps", 128, "--param", "learning_rate=1e30,1e-3"]
    assert "diverged" in cli("sweep", *words, *SHORT, "-o", tmp_path, status=1)
    assert "seed0 is left out: it has failed" in cli("report", tmp_path)


def workers_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("how", ["interrupt", "terminate", "kill", "crash"])
def test_a_stopped_sweep_goes_on_to_the_same_weights(how, command, cli, tmp_path):
    words = ["sweep", "breakout", "--seeds", "1", "--steps", "3e5", *SHORT, "-o"]
    process = subprocess.Popen([*command, *words, tmp_path / "cut"], stderr=subprocess.PIPE)
    while not list(tmp_path.glob("cut/*/checkpoint.safetensors")):
        assert process.poll() is None
        time.sleep(0.005)
    (worker,) = workers_of(process)
    if how == "crash":
        os.kill(int(worker), signal.SIGKILL)
    else:
        process.send_signal({"interrupt": 2, "terminate": 15, "kill": 9}[how])
    said = process.communicate()[1].decode()
    expected = dict.fromkeys(("interrupt", "terminate"), (130, "same command"))
    expected |= {"kill": (-9, ""), "crash": (1, "signal 9")}
    assert process.returncode == expected[how][0]
    assert expected[how][1] in said
    while is_running(worker):
        time.sleep(0.01)
    (cut,) = (tmp_path / "cut").glob("breakout*")
    assert not (cut / "result.json").exists()

    assert statuses(cli(*words, tmp_path / "cut", "--json")) == ["trained"]
    train("breakout", tmp_path / "whole", steps=3e5, settings=SMALL, max_episode_steps=20)
    assert weights(cut) == weights(tmp_path / "whole")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--param discount=0.9,2", "discount is"),
        ("--param discount=0.9,", "discount is"),
        ("--param rate=1,2", "no setting 'rate'"),
        ("pacman shooter --set ghosts=2", "ghosts"),
        ("pacman shooter --held-out 10", "the held-out range is wrong"),
        ("--seeds 1e12", "must have from 1 to 10,000"),
        ("--steps 5 --minutes 1", "not both"),
        ("--learner jax", "native or torch"),
    ],
)
def test_a_mistake_starts_no_run(words, message, cli, tmp_path):
    assert message in cli("sweep", *words.split(), "-o", tmp_path / "runs", status=2)
    assert not list(tmp_path.iterdir())
