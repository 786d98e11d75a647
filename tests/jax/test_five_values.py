"""Scripts that were written for gymnax 0.0.x get five values, and an info that they can reduce."""

import copy
import importlib
from functools import partial
from importlib.metadata import version

import gymnax
import jax
import numpy as np
import pytest
from gymnax.wrappers import purerl
from jax import random

import gridcade
import gridcade.jax

OLD_GYMNAX = version("gymnax").startswith("0.")  # Its wrappers take five values.
OPTIONS = {"events": True, "lives": 1, "max_episode_steps": 40}


def play(env, params):
    def step(states, keys):
        actions = jax.vmap(env.action_space(params).sample)(keys)
        obs, states, *rest = jax.vmap(env.step, (0, 0, 0, None))(keys, states, actions, params)
        return states, (obs, *rest)

    def run(keys):
        return jax.lax.scan(step, jax.vmap(env.reset, (0, None))(keys[0], params)[1], keys[1:])[1]

    return jax.device_get(jax.jit(run)(random.split(random.key(0), (101, 8))))


def test_done_is_either_flag_and_every_entry_of_info_is_one_number():
    *six, terminated, truncated, nested = play(*gridcade.jax.make("breakout", **OPTIONS))
    obs, reward, done, info = play(*gridcade.jax.make("breakout", five_values=True, **OPTIONS))
    assert (terminated & ~truncated).any() and (truncated & ~terminated).any()
    jax.tree.map(np.testing.assert_array_equal, [obs, reward, done], [*six, terminated | truncated])
    del nested["final_observation"]
    nested["discount"] = 1 - done
    events = {f"events/{name}": counts for name, counts in nested.pop("events").items()}
    jax.tree.map(np.testing.assert_array_equal, info, nested | events)
    assert events and {entry.shape for entry in info.values()} == {done.shape}


def test_with_gymnax_wrappers_every_entry_can_be_averaged_over_finished_episodes():
    env, params = gridcade.jax.make("pacman", view=5, five_values=OLD_GYMNAX, **OPTIONS)
    env = purerl.LogWrapper(purerl.FlattenObservationWrapper(env))
    *_, done, info = play(env if OLD_GYMNAX else gridcade.jax.FiveValues(env), params)
    means = {name: np.nanmean(np.where(done, entry, np.nan)) for name, entry in info.items()}
    assert means["returned_episode_returns"] == pytest.approx(means["score"])
    assert means["score"] > 0 and means["returned_episode"] == 1


def test_the_step_limit_is_terminal_as_in_gymnax_0():
    makers = [partial(gridcade.jax.make, five_values=True), *[gymnax.make] * OLD_GYMNAX]
    for make in makers:
        env, params = make("Freeway-MinAtar")
        params, key = params.replace(max_steps_in_episode=2), random.key(0)
        state = env.reset(key, params)[1]
        for is_last in (False, True):
            *_, done, info = env.step(key, state, 0, params)
            _, state, _, also_done, _ = env.step_env(key, state, 0, params)
            assert done == also_done == env.is_terminal(state, params) == is_last
            assert info["discount"] == env.discount(state, params) == (not is_last)


def test_a_deep_copy_can_be_changed_alone_as_gymnax_does():
    env, params = gridcade.jax.make("breakout")
    env = gridcade.jax.FiveValues(purerl.GymnaxWrapper(env))
    copy.deepcopy(env).step = None
    state = env.reset(random.key(0), params)[1]
    assert env.step(random.key(0), state, 0, params)[1].time == 1
    assert not env.is_terminal(state, params) and env.discount(state, params) == 1


@pytest.mark.skipif(OLD_GYMNAX, reason="it has a closed list of games")
def test_gymnax_makes_every_game_by_its_id(game):
    importlib.reload(gridcade.jax)  # A notebook may do this.
    name = gridcade.make(game).spec.id
    env, params = gymnax.make(name, lives=2)
    assert name in gymnax.registered_envs
    assert (env.name, env.game, params.lives) == (name, game, 2)
    assert isinstance(gymnax.make(name, five_values=True)[0], gridcade.jax.FiveValues)


def test_five_values_is_true_or_false():
    with pytest.raises(TypeError, match="five_values is 'no'; it must be True or False"):
        gridcade.jax.make("pacman", five_values="no")
