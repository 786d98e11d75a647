"""A user's function as the learner of `train` and `sweep`, and the examples that are learners."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gridcade
from gridcade.experiments import report, sweep
from gridcade.train import Checkpoint, train

ROOT = Path(__file__).parents[2]
SHORT = ["--steps", 100, "--set", "max_episode_steps=30"]
LEARNER = """
from pathlib import Path
from typing import Literal

def train(run, action=3, rate=0.5, layers=(8, 8), kind: Literal["a", "b"] = "a", keeps=True):
    state = run.folder / "step.txt"
    first = int(state.read_text()) if state.exists() else 0
    print("from", first)
    policy = lambda obs: [action] * len(obs)
    for step in range(first, run.steps):
        run.evaluate(step, policy)
        if keeps:
            run.save("step.txt", lambda path: path.write_text(str(step)), now=step == 50)
        run.log(step, first=first)
        if step == 60 and Path("fail").exists():
            raise KeyError("my own")
    return policy
"""


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (file := tmp_path / "mine.py").write_text(LEARNER)
    yield file
    sys.modules.pop("mine", None)


def result_in(folder):
    return json.loads(Path(folder, "result.json").read_text())


def labels_in(*folders):
    return list(report(folders).settings)


def test_its_parameters_are_its_settings(cli):
    words = ["train", "pacman", "--learner", "python:mine.train", *SHORT, "-o", "run"]
    for given, message in [
        ("speed=1", "has no setting 'speed'; its settings are: action, rate, layers, kind, keeps"),
        ("action=1.5", "action is '1.5'; it must be a whole number"),
        ("rate=fast", "rate is 'fast'; it must be a number"),
        ("kind=c", "it must be one of: a, b"),
        ("keeps=2", "it must be true or false"),
    ]:
        assert message in cli(*words, "--param", given, status=2)
    assert not Path("run").exists()
    cli(*words, "--param", "action=4e0", "--param", "layers=(1,2)", "--param", "keeps=False")
    result = result_in("run")
    assert result["settings"] == dict(action=4, rate=0.5, layers=[1, 2], kind="a", keeps=False)
    assert result["mean"] == gridcade.evaluate("pacman", "constant:4", max_episode_steps=30).mean


def test_a_sweep_neither_skips_nor_pools_runs_from_before_an_edit(mine, cli):
    words = [
        "sweep",
        "pacman",
        "--learner",
        "python:mine.train",
        "--seeds",
        2,
        *SHORT,
        "-o",
        "runs",
    ]

    def statuses():
        return [run["status"] for run in json.loads(cli(*words, "--json"))["runs"]]

    assert statuses() == ["trained"] * 2
    mine.write_bytes(LEARNER.replace("\n", "\r\n").encode())
    assert statuses() == ["skipped"] * 2
    assert labels_in("runs") == ["mine, max_episode_steps=30"]
    mine.write_text(LEARNER.replace("[action]", "[1+0*action]"))
    assert statuses() == ["trained"] * 2
    rows = [row for row in report("runs").rows if row["game"] == "pacman"]
    assert [(row["runs"], "source=" in row["setting"]) for row in rows] == [(2, True)] * 2
    assert rows[0]["score"] != rows[1]["score"]
    assert {file.read_text() for file in Path("runs").glob("*/output.txt")} == {"from 0\n"}


@pytest.mark.parametrize("command", ["train", "sweep"])
@pytest.mark.parametrize("keeps", [True, False])
def test_its_traceback_is_shown_and_it_goes_on_from_any_state_that_it_kept(command, keeps, cli):
    words = [command, "pacman", "--learner", "python:mine.train", "--param", f"keeps={keeps}"]
    words += [*SHORT, "-o", "runs", *["--seeds", 1] * (command == "sweep")]
    Path("fail").touch()
    said = cli(*words, status=1)
    assert re.search(r'mine.py", line 16, in train\n.*\n(.*\n)?KeyError: .my own', said)
    assert "own_learner.py" not in said
    assert not list(Path("runs").rglob("result.json"))
    Path("fail").unlink()
    cli(*words, *["--resume"] * (command == "train"))
    (log,) = Path("runs").rglob("log.csv")
    rows = [line.split(",") for line in log.read_text().splitlines()[1:-1]]
    assert [(int(row[0]), float(row[-1])) for row in rows] == [
        (step, 50 * (keeps and step >= 50)) for step in range(100)
    ]


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("def train(run): pass", 2, "returned None; it must return its policy"),
        ("def train(): pass", 2, "must take the run as its first parameter"),
        ("def train(run, rate): pass", 2, "needs a value for rate"),
        ("def train(run:\n", 1, "SyntaxError"),
        ("import missing", 1, 'mine.py", line 1'),
        ("train = 3", 2, "not a function"),
    ],
)
def test_a_wrong_learner_is_named(source, status, message, mine, cli):
    mine.write_text(source)
    words = ["train", "pacman", "--learner", "python:mine.train", *SHORT, "-o", "run"]
    assert message in cli(*words, status=status)


@pytest.mark.parametrize("words", ["train", "sweep --seeds 1"])
def test_a_script_that_parses_the_command_line_gets_its_defaults(words, mine, cli, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["gridcade", *words.split()])
    mine.write_text("import argparse; argparse.ArgumentParser().parse_args()" + LEARNER)
    cli(*words.split(), "pacman", "--learner", "python:mine.train", *SHORT, "-o", "runs")
    assert labels_in("runs")


def test_a_learner_that_ignores_its_start_gets_no_result(cli):
    words = ["train", "pacman", "--learner", "python:mine.train", *SHORT, "-o"]
    cli(*words, "first")
    assert "has not read run.init_from" in cli(*words, "second", "--init-from", "first", status=1)


def test_options_are_varied_and_shown(cli):
    words = [
        "sweep",
        "pacman",
        "--learner",
        "python:mine.train",
        "--seeds",
        1,
        *SHORT,
        "-o",
        "runs",
    ]
    cli(*words, "--vary", "view=15,7", "--vary", "ghosts=4")
    assert labels_in("runs") == [f"mine, ghosts=4, max_episode_steps=30, view={n}" for n in (7, 15)]
    assert "it is set for every run" in cli(*words, "--vary", "max_episode_steps=9", status=2)
    assert "view is" in cli(*words, "--vary", "view=7,8", status=2)


def test_a_changed_copy_of_our_ppo_is_scored_as_it_was_trained(cli):
    source = (ROOT / "bindings/python/gridcade/train/ppo.py").read_text()
    source += """
class SparseNetwork(SparseNetwork):
    def forward(self, obs):
        out = self.head(self.hidden((self.rows(obs) + self.bias).tanh()).tanh())
        return out[:, :-1], out[:, -1]
"""
    Path("mine.py").write_text(source)
    small = {"num_envs": 8, "rollout_steps": 8}
    given = {"learner": "python:mine.train", "settings": small, "max_episode_steps": 40}
    result = train("pacman", "run", steps=640, **given)
    mine = sys.modules["mine"]
    ppo = mine.PPO("pacman", mine.Settings(**small), 0, max_episode_steps=40)
    ppo.load_state(Checkpoint.load("run").learner)
    own = gridcade.evaluate("pacman", ppo.policy(), obs="sparse", max_episode_steps=40)
    assert result["mean"] == own.mean
    for agent in ("run", "trained:policy=run"):
        assert "is not the built-in one" in cli("eval", "pacman", "--agent", agent, status=1)


def test_the_dqn_example_learns_and_hands_on_its_weights(mine):
    shutil.copy(ROOT / "examples" / "dqn.py", mine)
    given = {"learner": "python:mine.train", "max_episode_steps": 300}
    first = train("breakout", "first", steps=150_000, **given)
    assert first["mean"] > 5 * first["random"]
    (second,) = sweep("breakout", "second", seeds=1, steps=256, init_from="first", **given)
    assert result_in(second["folder"])["curve"][0][2] > 5 * first["random"]
    assert "init_from=first" in labels_in("first", "second")[1]


def test_the_stable_baselines_example_runs(mine):
    shutil.copy(ROOT / "examples" / "sb3_ppo.py", mine)
    given = {"learner": "python:mine.train", "settings": {"num_envs": 4}, "max_episode_steps": 20}
    result = train("pacman", "run", steps=512, view=7, **given)
    assert [point[0] for point in result["curve"]] == [0, 256, 512]
    assert train("pacman", "next", steps=1, view=7, init_from="run", **given)["steps"] == 256


def test_the_examples_in_the_docs_run_when_shortened(cli):
    page = (ROOT / "docs" / "own-algorithm.md").read_text("utf-8")
    learner, *scripts = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    Path("mine.py").write_text(learner)
    commands = re.findall(r"^gridcade ([^#\n]*)", page, re.M)
    assert commands
    for line in commands:
        short = ["--seeds", 1, *SHORT] if line.startswith("sweep") else []
        cli(*re.sub(r"--steps \S+", "", line).split(), *short)
    subprocess.run([sys.executable, "-c", "\n".join([learner, *scripts])], check=True)
