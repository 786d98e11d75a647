import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

import gridcade
from gridcade.pettingzoo import parallel_env


@pytest.mark.parametrize("options", [{}, {"opponent": "greedy", "obs": "sparse", "events": True}])
def test_it_passes_pettingzoos_own_tests(options):
    parallel_api_test(parallel_env("capture", **options), num_cycles=400)
    parallel_seed_test(lambda: parallel_env("capture", **options))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_becomes_a_turn_based_environment():
    api_test(parallel_to_aec(parallel_env("capture", render_mode="rgb_array")), num_cycles=310)


def test_it_plays_a_replays_match():
    replay = gridcade.Replay.play("capture", "expert", 4, opponent="greedy")
    env = parallel_env("capture")
    env.reset(seed=4)
    for actions in replay.actions:
        *_, infos = env.step(dict(zip(env.agents, actions, strict=True)))
    assert env.agents == []
    assert infos["team0_1"]["score"] == -infos["team1_0"]["score"] == replay.score != 0


def test_channels_are_last_by_default_in_observations_and_the_state():
    last, first = parallel_env("capture"), parallel_env("capture", channels_last=False)
    obs = [env.reset(seed=0)[0]["team0_0"] for env in (last, first)]
    assert np.array_equal(obs[0], np.moveaxis(obs[1], 0, -1))
    assert np.array_equal(last.state(), np.moveaxis(first.state(), 0, -1))
    assert last.state() in last.state_space


def test_the_state_shows_every_player_whatever_is_hidden():
    hidden = {"view": 3, "flicker": 1, "channels_last": False}
    env = parallel_env("capture", opponent="greedy", levels=range(9), **hidden)
    env.reset(seed=0, options={"level_id": 3})
    env.step({"team0_0": 4, "team0_1": 4})
    state = env.state()
    assert state in env.state_space
    players = state[env.batch.channels.index("player") :: len(env.batch.channels)]
    assert np.array_equal(players.sum((1, 2)), [1] * 4)


def test_a_mistake_is_named():
    with pytest.raises(ValueError, match="pacman has one player"):
        parallel_env("pacman")
    env = parallel_env("capture")
    env.reset()
    with pytest.raises(ValueError, match="give one for each of"):
        env.step({"team0_0": 1})
