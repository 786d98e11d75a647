"""gymnax's own wrappers work on the environment, and so does our manual."""

import re
from pathlib import Path

import gymnax.wrappers
import jax
import numpy as np
from gymnax.experimental import RolloutWrapper
from gymnax.wrappers import purerl
from jax import random

import gridcade
import gridcade.jax

ROOT = Path(__file__).parents[2]
KEY = random.key(0)


def test_spaces_hold_what_the_environment_gives(game):
    for obs in ("planes", "packed", "sparse", "objects", "rgb"):
        env, params = gridcade.jax.make(game, obs=obs)
        first, state = env.reset(KEY, params)
        space = env.observation_space(params)
        assert space.contains(first) and (first.shape, first.dtype) == (space.shape, space.dtype)
    assert env.state_space(params).contains(state)
    assert env.action_space(params).n == env.num_actions == len(env.action_names)


def test_gymnax_wrappers_log_the_score_through_the_five_value_step():
    env, params = gridcade.jax.make("breakout", max_episode_steps=150)
    env = purerl.FlattenObservationWrapper(purerl.StickyActionWrapper(env, 0.1))
    env = gymnax.wrappers.LegacyStepAPIWrapper(purerl.LogWrapper(env))

    def step(state, key):
        action = env.action_space(params).sample(key)
        obs, state, _, done, info = env.step(key, state, action, params)
        return state, (obs, done, info)

    def play(key):
        return jax.lax.scan(step, env.reset(key, params)[1], random.split(key, 400))[1]

    obs, done, info = jax.vmap(play)(random.split(KEY, 8))
    assert obs.shape == (8, 400, *env.observation_space(params).shape)
    assert done.sum() >= 16 and info["score"][done].any()
    np.testing.assert_array_equal(info["returned_episode_returns"][done], info["score"][done])
    assert info["returned_episode_lengths"].max() <= params.max_steps_in_episode


def test_gymnax_rolls_it_out_and_turns_it_into_a_gymnasium_environment():
    env, params = gridcade.jax.make("pacman", view=7, max_episode_steps=40)
    rollouts = RolloutWrapper(env=env, env_params=params).batch_rollout(random.split(KEY, 4), None)
    assert rollouts[0].shape[:4] == (4, 40, 7, 7) and (rollouts[-1] > 0).all()
    wrapped = gymnax.wrappers.GymnaxToGymWrapper(env, params)
    wrapped.reset(seed=0)
    assert wrapped.step(1)[0].shape == wrapped.observation_space.shape


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/jax.md").read_text("utf-8")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)), {})
    assert (tmp_path / "episode.gif").exists()
