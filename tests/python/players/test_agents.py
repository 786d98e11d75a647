"""The agents that play by a policy: `trained`, `search`, checkpoints, and users' own functions."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import gridcade

ROOT = Path(__file__).parents[3]
STANDALONE = ROOT / "build" / "gridcade"
STORED_RUN = ROOT / "tests/fixtures/stored/0.2.0/run"  # It plays Breakout.
MINE = """
import numpy as np

def left(obs):
    assert obs.dtype == np.uint8 and obs.ndim == 4
    return np.full(len(obs), 2)

def by_start(obs, episode_start):
    return np.where(episode_start, 0, 2)

class Model:
    def act(self, obs, epsilon=0.0):
        assert epsilon == 0.0
        return left(obs)

def broken(obs):
    return 1 / 0

model, number = Model(), 3
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "needy.py").write_text("import a_missing_library")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("mine", None)


def scores_of(printed):
    return [result["scores"] for result in json.loads(printed)["results"]]


def play(agent, env, seed):
    env.reset(seed=seed)
    while not any((step := env.step(agent.act()))[2:4]):
        pass
    return step[4]["score"]


@pytest.mark.skipif(not STANDALONE.exists(), reason="the standalone program is not built")
@pytest.mark.parametrize(("agent", "steps"), [("trained", 10_000), ("search", 150)])
def test_the_standalone_program_plays_the_same_with_no_vector_code(agent, steps, cli):
    words = f"eval --agent {agent} --episodes 3 --set max_episode_steps={steps} --csv".split()
    environment = {**os.environ, "GRIDCADE_PORTABLE": "1"}
    portable = subprocess.check_output([STANDALONE, *words], env=environment, text=True)
    assert portable == cli(*words)


@pytest.mark.parametrize(
    ("game", "steps"), [("breakout", 5000), ("crush_roller", 1500), ("pacman", 2000)]
)
def test_search_does_better_than_its_policy_from_a_late_stage(game, steps):
    options = {"episodes": 4, "lives": 1, "start_stage": 7, "max_episode_steps": steps}
    trained, search = (gridcade.evaluate(game, agent, **options) for agent in ("trained", "search"))
    assert search.mean > 1.2 * trained.mean


def test_trained_reads_a_level_of_any_size():
    level = "#########\n#P......#\n#.##.##.#\n#......G#\n#########"
    trained, noop = (
        gridcade.evaluate("pacman", agent, 10, layout_text=level, max_episode_steps=300)
        for agent in ("trained", "noop")
    )
    assert trained.mean > noop.mean


def test_a_run_plays_alike_as_a_checkpoint_as_a_name_and_as_an_agent(cli):
    result = gridcade.evaluate("breakout", STORED_RUN, 5)
    printed = cli("eval", "breakout", "--agent", f"trained:policy={STORED_RUN}", "--json")
    assert scores_of(printed)[0][:5] == result.scores.tolist()
    env = gridcade.make("breakout", obs="rgb", max_episode_steps=10_000)
    for agent in (
        gridcade.Agent(STORED_RUN, env),
        gridcade.Agent("trained", env, policy=STORED_RUN / "checkpoint.safetensors"),
    ):
        assert [play(agent, env, seed) for seed in result.seeds] == result.scores.tolist()


def test_search_lifts_a_runs_policy():
    guided = gridcade.evaluate("breakout", f"search:policy={STORED_RUN}", 2, lives=1)
    assert guided.mean > 2 * gridcade.evaluate("breakout", STORED_RUN, 2, lives=1).mean


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (f"pacman --agent search:policy={STORED_RUN}", 2, "trained on breakout-v0, not pacman-v0"),
        ("pacman --agent search:policy=nowhere", 1, "no checkpoint at nowhere"),
        ("pacman --agent search:policy=mine.py", 1, "mine.py is damaged, or is not"),
        (f"breakout --agent search:policy={STORED_RUN}/../../0.1.0/run", 1, "needs obs=sparse"),
        ("pacman --agent search:depth=3", 2, "write search:policy=VALUE"),
        ("pacman --agent python:mine", 2, "write python:mine.act"),
        ("pacman --agent python:mine.py:left", 2, "write python:mine.act"),
        ("pacman --agent python:yours.left", 2, "no module yours"),
        ("pacman --agent python:mine.right", 2, "mine has no right"),
        ("pacman --agent python:mine.number", 2, "not a function"),
        ("pacman --agent python:needy.act", 1, "a_missing_library"),
        ("pacman --agent python:mine.broken", 1, "mine.py(17): broken"),
    ],
)
def test_mistakes_are_named(words, status, message, cli, mine):
    assert message in cli("eval", *words.split(), status=status)


@pytest.mark.parametrize(
    "agent", ["noop", "cycle:1,2", "planner:budget=8", "trained", STORED_RUN, "python:mine.left"]
)
def test_every_agent_takes_epsilon(agent, mine, cli):
    def actions(name):
        return gridcade.Replay.play("breakout", name, steps=40, lives=9).actions

    assert actions(f"{agent}:epsilon=0") == actions(agent) != actions(f"{agent}:epsilon=0.5")
    assert actions(f"{agent}:epsilon=1") == actions("expert:epsilon=1")
    words = ("--agent", f"{agent}:epsilon=0.1", "--episodes=3", "--num-envs=2", "--json")
    expected = gridcade.evaluate("breakout", f"{agent}:epsilon=0.1", 3, max_episode_steps=99)
    printed = cli("eval", "breakout", "--set=max_episode_steps=99", *words)
    assert scores_of(printed) == [expected.scores.tolist()]
    with pytest.raises(ValueError, match="epsilon is '?2"):
        actions(f"{agent}:epsilon=2")


def test_epsilon_is_a_keyword_of_every_agent():
    envs = gridcade.make_vec("breakout", 50)
    envs.reset(seed=0)
    expected = gridcade.Agent("expert", envs, 0, epsilon=1).act().tolist()
    assert len(set(expected)) > 1
    for name, settings in ((STORED_RUN, {}), ("search", {"policy": STORED_RUN})):
        assert gridcade.Agent(name, envs, 0, epsilon=1, **settings).act().tolist() == expected


def test_an_agent_refuses_another_games_checkpoint():
    with pytest.raises(ValueError, match="trained on breakout, not pacman"):
        gridcade.Agent(STORED_RUN, gridcade.make("pacman"))


def test_a_function_is_an_agent_of_every_command(cli, mine):
    agents = "cycle:2,2,python:mine.left,python:mine.model.act"
    left, *others = scores_of(cli("eval", "pacman", "--agent", agents, "--episodes", 4, "--json"))
    assert others == [left, left]
    assert gridcade.evaluate("pacman", "python:mine.left", 4).scores.tolist() == left
    cli("record", "pacman", "--agent", "python:mine.by_start", "-o", "a.replay")
    replay = gridcade.Replay.load("a.replay")
    assert replay.actions[:3] == (0, 2, 2)
    assert f"score {replay.score} in" in cli("watch", "pacman", "--agent", "python:mine.by_start")


def test_a_function_keeps_its_own_observation_beside_a_checkpoint(cli, mine):
    agents = f"{STORED_RUN},python:mine.left,constant:2"
    _, function, constant = scores_of(cli("eval", "--agent", agents, "--episodes", 9, "--json"))
    assert function == constant


def test_evaluations_name_each_episodes_level(cli):
    result = gridcade.evaluate("pacman", "random", 20, num_envs=3, levels=range(100, 200))
    env = gridcade.make("pacman", **result.options)
    levels = [env.reset(seed=seed)[1]["level_id"] for seed in result.seeds]
    assert result.level_ids.tolist() == levels
    words = ["eval", "pacman", "--episodes", 20, "--set", "levels=100:200"]
    rows = csv.DictReader(io.StringIO(cli(*words, "--csv")))
    assert [int(row["level_id"]) for row in rows] == levels
    assert json.loads(cli(*words, "--json"))["results"][0]["level_ids"] == levels
    assert set(gridcade.evaluate("pacman", "random", 3).level_ids) == {-1}
