"""A policy carries the options that it was made for."""

import functools
import json
import pickle
import sys
from pathlib import Path

import pytest

import gridcade
from gridcade.experiments import Run
from gridcade.train.checkpoint import Checkpoint

STORED_RUN = Path(__file__).parents[2] / "fixtures/stored/0.2.0/run"  # It plays Breakout.
CARRIER = """
import numpy as np

def plain(obs):
    ball, paddle = (obs[:, plane].any(1).argmax(1) for plane in (1, 0))
    return np.where(ball < paddle, 1, np.where(ball > paddle, 2, 0))

def act(obs):
    return plain(obs)

act.options = {"minimal_actions": True, "sticky_actions": 0}

class Model:
    options = act.options

    def act(self, obs):
        return plain(obs)

model = Model()
"""


@pytest.fixture
def carrier(tmp_path, monkeypatch):
    (tmp_path / "carrier.py").write_text(CARRIER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("carrier")
    del sys.modules["carrier"]


def scores(agent, game="minatar_breakout", **options):
    return gridcade.evaluate(game, agent, 10, **options).scores.tolist()


def test_a_function_plays_with_its_options(carrier):
    expected = scores(carrier.plain, **carrier.act.options)
    assert sum(expected) > sum(scores(carrier.plain, sticky_actions=0))
    for agent in (carrier.act, carrier.model.act, functools.partial(carrier.act)):
        assert scores(agent) == expected


def test_every_command_uses_a_functions_options(carrier, cli):
    words = ("minatar_breakout", "--agent", "python:carrier.act")
    results = json.loads(cli("eval", *words, "--agent=random", "--episodes=10", "--json"))
    own, beside = results["results"]
    assert own["scores"] == scores(carrier.act)
    assert beside["options"] == own["options"]
    assert "sticky_actions=0" in cli("eval", *words, "--episodes=2")
    replay = gridcade.Replay.play("minatar_breakout", carrier.plain, **carrier.act.options)
    cli("record", *words, "-o", "a.replay")
    assert gridcade.Replay.load("a.replay") == replay
    assert f"score {replay.score} in {len(replay.actions)} steps" in cli("watch", *words)


def test_given_options_change_the_rules_but_not_a_policys_spaces(carrier):
    played = gridcade.evaluate("minatar_breakout", carrier.act, 1, sticky_actions=0.5).options
    assert (played["sticky_actions"], played["minimal_actions"]) == ("0.5", "true")
    with pytest.raises(ValueError, match="minimal_actions is false, but the policy needs true"):
        scores(carrier.act, minimal_actions=False)
    with pytest.raises(ValueError, match="obs is packed, but the policy needs planes"):
        scores(carrier.act, obs="packed")


def test_an_environments_options_can_be_carried_and_a_misspelt_one_is_named(carrier):
    envs = gridcade.make_vec("minatar_breakout", 2, autoreset_mode="SameStep", minimal_actions=True)
    carrier.act.options = envs.options
    assert scores(carrier.act) == scores(carrier.plain, minimal_actions=True)
    carrier.act.options = {"minimal_action": True}
    with pytest.raises(ValueError, match="in the options of the policy: .* 'minimal_action'"):
        scores(carrier.act)


def test_a_function_may_carry_text_as_its_observation():
    def act(texts):
        return [int(isinstance(text, str)) for text in texts]

    act.options = {"obs": "text"}
    assert gridcade.Replay.play("breakout", act, steps=2).actions == (1, 1)


def test_a_checkpoints_policy_carries_its_observation():
    policy = pickle.loads(pickle.dumps(Checkpoint.load(STORED_RUN).policy()))
    assert scores(policy, "breakout") == scores(STORED_RUN, "breakout")


def test_an_id_sets_the_rules_and_refuses_a_policy_with_other_actions(carrier):
    carrier.act.options = {"minimal_actions": True, "sticky_actions": 0.5}
    assert scores(carrier.act, "Breakout-MinAtar") == scores(carrier.plain, "Breakout-MinAtar")
    carrier.act.options = {}
    with pytest.raises(ValueError, match="minimal_actions is true, but the policy needs false"):
        scores(carrier.act, "MinAtar/Breakout-v1")


def test_a_protocols_episodes_are_reviewed_and_replayed_as_they_were_played():
    result = gridcade.evaluate("Breakout-MinAtar", "expert:epsilon=0.1", 3)
    assert result.replay(1).score == result.scores[1] > 0
    assert [life.step for life in result.lost_lives] == result.lengths[~result.truncated].tolist()


def test_the_commands_take_a_protocol(cli, tmp_path):
    (listed,) = json.loads(cli("list", "Breakout-MinAtar", "--json"))["games"]
    assert [action["name"] for action in listed["actions"]] == ["noop", "left", "right"]
    assert "FAIL" not in cli("check", "Breakout-MinAtar")
    cli("record", "Breakout-MinAtar", "-o", path := tmp_path / "a.replay")
    assert "in 1000 steps" in cli("watch", "Breakout-MinAtar", "--replay", path)


def test_a_run_of_ones_own_learner_says_how_to_play_it(cli, tmp_path):
    with Run(tmp_path, "breakout", steps=1) as run:
        run.finish(lambda obs: [0] * len(obs))
    assert "give its policy as python:" in cli("eval", "--agent", tmp_path, status=1)
