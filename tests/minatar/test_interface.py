"""A script for MinAtar sees the same interface in `gridcade.minatar`."""

import copy
import pickle
from operator import methodcaller

import gymnasium as gym
import minatar as original
import minatar.gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import gridcade
from gridcade import minatar
from gridcade.experiments import Run
from gridcade.minatar.names import titles

pytestmark = pytest.mark.filterwarnings("ignore:.*(out of date|`seed` function)")


@pytest.fixture(params=titles())
def name(request):
    return request.param


def play(env, steps=300):
    """Plays as MinAtar's own random player does."""
    trace = []
    for step in range(steps):
        reward, ended = env.act(step * 7 // 5 % env.num_actions())
        trace.append((reward, ended, env.state().tobytes()))
        if ended:
            env.reset()
    return trace


def test_the_class_says_what_minatars_does(name):
    ours, theirs = minatar.Environment(name), original.Environment(name)
    for method in ("state_shape", "num_actions", "minimal_action_set", "game_name"):
        assert getattr(ours, method)() == getattr(theirs, method)()
    for attribute in ("n_channels", "env_name", "sticky_action_prob"):
        assert getattr(ours, attribute) == getattr(theirs, attribute)
    assert ours.state().dtype == theirs.state().dtype and ours.reset() is None
    assert [type(part) for part in ours.act(np.array([[1]]))] == [int, bool]


def test_a_seed_fixes_the_future_but_does_not_reset(name):
    traces = []
    for seed in (1, 1, 2):
        env = minatar.Environment(name)
        before = env.state()
        env.seed(None)
        env.seed(seed)
        assert (env.state() == before).all()
        env.reset()
        traces.append(play(env))
    assert traces[0] == traces[1] != traces[2]


def test_an_ended_game_stands_still_and_every_state_is_a_new_array():
    env = minatar.Environment("space_invaders", sticky_action_prob=0)
    assert [env.act(0) for _ in range(17)] == [(0, False)] * 16 + [(0, True)]
    last = env.state()
    env.state().fill(True)
    assert env.act(5) == (0, True) and (env.state() == last).all()


def test_stickiness_can_be_assigned_in_the_middle_of_a_game():
    env = minatar.Environment("space_invaders", sticky_action_prob=0)
    env.act(1)
    env.sticky_action_prob = 1
    env.act(3)
    assert env.state()[9, 3, 0] and env.sticky_action_prob == 1
    with pytest.raises(ValueError, match="sticky_actions"):
        env.sticky_action_prob = 2
    env.reset()
    env.act(3)
    assert env.state()[9, 5, 0] and env.sticky_action_prob == 1


def test_copies_and_pickles_go_on_alike(name):
    env = minatar.Environment(name)
    play(env, 50)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    assert play(copies[0]) == play(copies[1]) == play(env)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="no game 'pong'; its games are: asterix, breakout"):
        minatar.Environment("pong")
    with pytest.raises(ValueError, match="actions 0-5"):
        minatar.Environment("asterix").act(6)
    with pytest.raises(ValueError, match="from 0 to 2"):
        minatar.gym.BaseEnv("breakout", use_minimal_action_set=True).step(-1)


@pytest.mark.parametrize("version", [0, 1])
def test_the_ids_have_minatars_spaces_singly_and_in_our_batch(name, version):
    minatar.register_envs()
    minatar.gym.register_envs()
    env_id = f"MinAtar/{titles()[name]}-v{version}"
    theirs = original.gym.BaseEnv(name, use_minimal_action_set=bool(version))
    env, envs = gym.make(env_id, render_mode="rgb_array"), gym.make_vec(env_id, 3)
    assert env.observation_space == envs.single_observation_space == theirs.observation_space
    assert env.action_space == envs.single_action_space == theirs.action_space
    assert env.spec.max_episode_steps is None and isinstance(envs.unwrapped, gridcade.VectorEnv)
    check_env(env.unwrapped, skip_render_check=True)
    assert env.reset()[1] == {} and env.render().dtype == np.uint8

    one_by_one = gym.make_vec(env_id, 3, vectorization_mode="sync")
    for batch in (envs, one_by_one):
        assert batch.reset(seed=0)[0] in batch.observation_space
    ours, synced = envs.step([0, 1, 2]), one_by_one.step([0, 1, 2])
    assert [part.dtype for part in ours[:4]] == [part.dtype for part in synced[:4]]
    assert ours[4] == synced[4] == {}


def test_the_minimal_actions_and_the_options_reach_the_rules():
    minatar.register_envs()
    options = {"sticky_action_prob": 0, "difficulty_ramping": False}
    env = gym.make("MinAtar/SpaceInvaders-v1", **options)
    envs = gym.make_vec("MinAtar/SpaceInvaders-v1", 1, **options)
    assert envs.unwrapped.options["difficulty_ramping"] == "0"
    env.reset(), envs.reset()
    steps = [(env.step(3), envs.step([3])) for _ in range(18)]
    assert all((single[0] == batch[0][0]).all() for single, batch in steps)
    assert sum(single[1] for single, _ in steps) == 3 and steps[-1][0][2]


def test_reset_takes_its_seed_by_position():
    env = minatar.gym.BaseEnv("freeway")
    assert (env.reset(3, None)[0] == env.reset(seed=3)[0]).all()
    assert (env.reset(4)[0] != env.reset(3)[0]).any()


def test_the_flags_of_the_display_follow_minatars(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("MPLBACKEND", "agg")
    both = minatar.Environment("breakout"), original.Environment("breakout")
    show, close = methodcaller("display_state", 1), methodcaller("close_display")
    for act in (id, show, close, show, close):
        for env in both:
            act(env)
        assert len({(env.visualized, env.closed) for env in both}) == 1


def test_the_batchs_slots_have_attributes_and_methods():
    minatar.register_envs()
    envs = gym.make_vec("MinAtar/Asterix-v1", 2, render_mode="rgb_array")
    same_step = {"autoreset_mode": gym.vector.AutoresetMode.SAME_STEP}
    synced = gym.make_vec("MinAtar/Asterix-v1", 2, "sync", same_step, render_mode="rgb_array")
    assert synced.metadata.items() >= same_step.items()
    for name in ("action_set", "observation_space", "action_space", "render_mode"):
        assert envs.get_attr(name) == synced.get_attr(name)
    envs.set_attr("difficulty_ramping", [0, 1])
    envs.reset(seed=0)
    assert envs.get_attr("difficulty_ramping") == (0, 1) and len(envs.call("render")) == 2
    with pytest.raises(AttributeError, match="sticky_action_prob is fixed"):
        envs.set_attr("sticky_action_prob", 0)


@pytest.mark.parametrize("game", ["minatar_freeway", "MinAtar/Freeway-v1"])
@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_a_run_scores_a_policy_with_the_minimal_actions_that_it_trained_with(game, make, tmp_path):
    minatar.register_envs()
    with Run(tmp_path / "run", game, steps=1) as run:
        make("MinAtar/Freeway-v1").reset()
        assert run.finish(lambda obs: np.ones(len(obs), int))["mean"] > 15  # Action 1 is up.
