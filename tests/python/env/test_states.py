import copy
import pickle
from zlib import crc32

import numpy as np
import pytest

import gridcade


def future_of(env, steps=60):
    seen = []
    for step in range(steps):
        obs, reward, terminated, truncated, _ = env.step(step * 7 % 3)
        seen.append((obs.tobytes(), reward))
        if terminated or truncated:
            env.reset()
    return seen


def midway(game, **options):
    env = gridcade.make(game, sticky_actions=0.25, **options)
    env.reset(seed=3)
    agent = gridcade.Agent("expert", env, seed=0)
    for _ in range(25):
        obs = env.step(agent.act())[0]
    return env, obs


def test_a_snapshot_has_the_same_observation_and_future_in_a_new_process(game, python):
    env, obs = midway(game)
    source = """
import sys, zlib, gridcade
env = gridcade.make(sys.argv[1], sticky_actions=0.25)
print(zlib.crc32(env.set_state(bytes.fromhex(sys.argv[2]))), zlib.crc32(env.step(1)[0]))
print(env.get_state().hex())
"""
    printed = python(source, game, env.get_state().hex())
    assert printed == f"{crc32(obs)} {crc32(env.step(1)[0])}\n{env.get_state().hex()}"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_mid_episode(game, clone):
    env, _ = midway(game, max_episode_steps=40, view=9, render_mode="ansi")
    env.action_space.seed(0)
    env.note = "kept"
    other = clone(env)
    assert (other.note, other.spec, other.render()) == ("kept", env.spec, env.render())
    assert other.action_space.sample() == env.action_space.sample()
    assert future_of(other) == future_of(env)
    assert clone(gridcade.make(game)).reset(seed=0)[1]["score"] == 0


def test_a_pickled_batch_keeps_a_pending_autoreset(game):
    envs = gridcade.make_vec(game, 3, max_episode_steps=2)
    envs.reset(seed=0)
    envs.step([1] * 3)
    envs.step([1] * 3)
    other = pickle.loads(pickle.dumps(envs))
    assert np.array_equal(other.step([2] * 3)[0], envs.step([2] * 3)[0])
    assert other.get_state() == envs.get_state()


def test_copy_state_clones_exactly_or_with_new_draws(game):
    envs = gridcade.make_vec(game, 4)
    envs.reset(seed=0)
    envs.copy_state(0, [1, 2], seeds=None)
    envs.copy_state([0], [3], seeds=[5])
    states, obs = envs.get_state(), envs.observe()
    assert states[0] == states[1] == states[2] != states[3]
    assert np.array_equal(obs[0], obs[3])
    with pytest.raises(TypeError, match="seeds"):
        envs.copy_state(0, 1)


def test_snapshots_move_between_a_batch_and_a_single_environment(game):
    env, obs = midway(game)
    envs = gridcade.make_vec(game, 3)
    envs.reset(seed=0)
    untouched = envs.get_state([0, 1])
    assert np.array_equal(envs.set_state([bytearray(env.get_state())], [2])[2], obs)
    assert envs.get_state() == [*untouched, env.get_state()]
    envs.set_state([env.get_state()], 2, seeds=1)
    assert envs.get_state(2) != [env.get_state()]


def test_one_bad_snapshot_or_slot_changes_no_slot():
    envs = gridcade.make_vec("pacman", 2)
    envs.reset(seed=0)
    before = envs.get_state()
    good = midway("pacman")[0].get_state()
    for call, message in [
        (lambda: envs.set_state([good, good[:-1]]), "for slot 1: it is damaged"),
        (lambda: envs.set_state([good, b""]), "not a Gridcade snapshot"),
        (lambda: envs.set_state([good, midway("shooter")[0].get_state()]), "it is of shooter"),
        (lambda: envs.set_state([good, "text"]), "must be bytes"),
        (lambda: envs.set_state(good), "must be a list"),
        (lambda: envs.set_state([good]), "1 snapshots for 2 slots"),
        (lambda: envs.set_state([good, good], [0, 0]), "written twice"),
        (lambda: envs.set_state([good, good], seeds=[1, -1]), "negative"),
        (lambda: envs.copy_state(0, [1, 2], seeds=0), "no slot 2"),
        (lambda: envs.copy_state(-1, 0, seeds=0), "no slot -1"),
        (lambda: envs.get_state([True, False]), "must be an integer"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            call()
        assert envs.get_state() == before
