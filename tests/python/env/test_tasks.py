"""The named tasks: those that need memory, and the published protocols."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import gridcade
from gridcade.minatar.names import titles

# A released task never changes.
TASKS = {
    "BreakoutNoCourse": ("breakout", {"hide": "course"}),
    "BreakoutFlicker": ("breakout", {"flicker": "0.25"}),
    "MinAtarBreakoutNoTrail": ("minatar_breakout", {"hide": "trail"}),
    "MinAtarFreewayFlicker": ("minatar_freeway", {"flicker": "0.9"}),
    "MinAtarSpaceInvadersFlicker": ("minatar_space_invaders", {"flicker": "0.25"}),
}


def test_they_are_a_family_of_their_own():
    ids = [gridcade.make(name).spec.id for name in gridcade.games("memory")]
    assert ids == [f"Gridcade/{title}-v0" for title in TASKS]
    assert len(gridcade.games()) == len(gridcade.games("minatar")) == 5


@pytest.mark.parametrize("title", TASKS)
def test_a_task_is_its_game_with_those_options(title, tmp_path):
    game, options = TASKS[title]
    task, plain = gym.make(f"Gridcade/{title}-v0").unwrapped, gridcade.make(game, **options)
    assert task.options == options
    assert np.array_equal(task.reset(seed=3)[0], plain.reset(seed=3)[0])
    task = pickle.loads(pickle.dumps(task))
    for _ in range(5):
        assert np.array_equal(task.step(1)[0], plain.step(1)[0])
    assert task.get_state() == plain.get_state()

    replay = gridcade.record(title, "trained", tmp_path / "a.replay", steps=40)
    assert gridcade.Replay.load(tmp_path / "a.replay") == replay
    assert replay == gridcade.Replay.play(game, "trained", steps=40, **options)


def test_its_option_cannot_be_changed_or_mixed():
    for value in (0, 0.5):
        with pytest.raises(ValueError, match="always has flicker=0.25; .* use breakout"):
            gridcade.make("breakout_flicker", flicker=value)
    assert gridcade.make("breakout_flicker", flicker=".250", lives=1).options["lives"] == "1"
    with pytest.raises(ValueError, match="can't share a batch"):
        gridcade.make_vec(["breakout_flicker", "pacman"], 2)


@pytest.mark.parametrize("name", titles())
def test_a_published_id_means_its_protocol(name):
    title, limit = titles()[name], "2500" if name == "freeway" else "1000"
    minimal = {"minimal_actions": "true"}
    gymnax = minimal | {"sticky_actions": "0", "max_episode_steps": limit}
    for env_id, family, ending, options in [
        (f"MinAtar/{title}-v0", "minatar", "", {}),
        (f"MinAtar/{title}-v1", "minatar-minimal", "_minimal", minimal),
        (f"{title}-MinAtar", "minatar-gymnax", "_gymnax", gymnax),
    ]:
        env = gridcade.make(env_id)
        assert (env.game, env.options) == (f"minatar_{name}{ending}", options)
        assert env.game in gridcade.games(family) and len(gridcade.games(family)) == 5
        assert env.spec.id == f"Gridcade/MinAtar{title}{ending[1:].title()}-v0"
        for same in (gym.make(env.spec).unwrapped, gridcade.Env(game=env_id), copy.deepcopy(env)):
            assert (same.game, same.options) == (env.game, options)


@pytest.mark.parametrize(
    "other", [{"minimal_actions": False}, {"sticky_actions": 0.1}, {"max_episode_steps": None}]
)
def test_a_protocol_refuses_another_value_of_each_fixed_option(other):
    with pytest.raises(ValueError, match=f"always has {min(other)}=.* use minatar_breakout"):
        gridcade.make("Breakout-MinAtar", **other)


def test_an_evaluation_and_a_replay_follow_the_protocol():
    options = gridcade.make("Breakout-MinAtar").options
    ours = gridcade.evaluate("Breakout-MinAtar", "trained", 4)
    plain = gridcade.evaluate("minatar_breakout", "trained", 4, **options)
    assert ours.lengths.max() == 1000 and ours.scores.tolist() == plain.scores.tolist()
    assert ours.replay(0) == plain.replay(0)
    assert ours.events.keys() and all((ours.events[k] == v).all() for k, v in plain.events.items())
    by_hand = gridcade.Replay.from_actions("Breakout-MinAtar", 0, [2, 1, 2])
    assert by_hand == gridcade.Replay.from_actions("minatar_breakout", 0, [2, 1, 2], **options)


def test_commands_take_published_ids(cli):
    listed = cli("list", "Freeway-MinAtar")
    assert "with minimal_actions=true sticky_actions=0 max_episode_steps=2500." in listed
    assert "minatar_asterix_minimal" in cli("eval", "MinAtar/Asterix-v1", "--agent", "noop")
