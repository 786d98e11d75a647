"""Bad input raises an error that names it, also from inside a compiled program."""

import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import random

import gridcade.jax

KEY = random.key(0)
# Which of them a failed program raises depends on JAX's version and on how it was called.
FAILED = (jax.errors.JaxRuntimeError, ValueError)


def refuses(words, function, *arguments):
    with pytest.raises(FAILED, match=words):
        jax.block_until_ready(function(*arguments))


def test_a_state_of_zeros(make, game):
    env, _ = make(game)
    state = jax.tree.map(jnp.zeros_like, env.reset(KEY)[1])
    refuses("the state is zeros", jax.jit(env.step), KEY, state, 0)
    refuses("the state is zeros", env.render, state)


def test_a_state_of_another_game(make):
    env, other = make("pacman")[0], make("breakout")[0]
    own, foreign = env.reset(KEY)[1], other.reset(KEY)[1]
    refuses("not one of this pacman environment's", env.step, KEY, foreign, 0)
    resized = foreign.replace(data=jnp.resize(foreign.data, own.data.shape).at[-4].set(9))
    refuses("not one of this pacman environment's", env.step, KEY, resized, 0)
    with pytest.raises(TypeError, match="must be a gridcade.jax.State"):
        env.step(KEY, own.data, 0)


def test_a_state_of_another_field(make):
    small = make("pacman", layout_text="#######\n#P...G#\n#.###.#\n#.....#\n#######\n")[0]
    refuses("another game, field", small.step, KEY, make("pacman")[0].reset(KEY)[1], 0)


def test_a_state_with_any_word_changed(game):
    env, _ = gridcade.jax.make(game)
    state = env.reset(KEY)[1]
    data = np.array(state.data)
    for word in range(len(data) - 2):  # The last two are not read.
        changed = data.copy()
        changed[word] ^= 1 << word % 32
        refuses("changed|damaged", env.to_snapshot, state.replace(data=changed))
    refuses("has been changed", env.step, KEY, state.replace(data=state.data.at[9].add(1)), 0)


@pytest.mark.parametrize("action", [-1, 5, 2**32 + 1, np.uint32(2**31), np.int64(-(2**32))])
def test_an_action_out_of_range(make, action):
    env, _ = make("pacman")
    words = r"the action is (-1|5|beyond 32 bits); pacman has actions 0-4"
    refuses(words, env.step, KEY, env.reset(KEY)[1], action)


def test_a_traced_64_bit_action_is_not_wrapped_round():
    env, _ = gridcade.jax.make("pacman")
    jax.config.update("jax_enable_x64", True)
    try:
        state, step = env.reset(KEY)[1], jax.jit(env.step)
        assert step(KEY, state, jnp.int64(1))[1].time == 1
        refuses("beyond 32 bits", step, KEY, state, jnp.int64(2**32 + 1))
    finally:
        jax.config.update("jax_enable_x64", False)


def test_the_first_bad_action_of_a_batch_is_named_and_the_environment_goes_on(make):
    env, _ = make("pacman", obs="packed")
    keys = random.split(KEY, 3000)
    states, step = jax.vmap(env.reset)(keys)[1], jax.jit(jax.vmap(env.step))
    actions = jnp.zeros(3000, int)
    bad = actions.at[1700].set(99).at[2900].set(7)
    refuses("in environment 1700, the action is 99", step, keys, states, bad)
    assert (step(keys, states, actions)[1].time == 1).all()


def test_the_pure_callback_never_raises_and_gives_nothing_that_passes_for_a_step(monkeypatch):
    env, _ = gridcade.jax.make("pacman")
    env._call = dataclasses.replace(env._call, platforms=())
    state, messages = env.reset(KEY)[1], []
    monkeypatch.setattr(gridcade.jax.host, "_raise", messages.append)
    step = jax.jit(jax.vmap(env.step, (None, None, 0)))
    _, states, rewards, *_ = step(KEY, state, jnp.array([0, 1, 2]))
    assert not np.isnan(rewards).any() and not messages
    _, states, rewards, *_ = step(KEY, state, jnp.array([0, 9, 2]))
    assert np.isnan(rewards).all() and not states.data.any()
    jax.effects_barrier()
    assert [b"in environment 1, the action is 9" in bytes(each) for each in messages] == [True]


def test_an_action_that_is_no_integer_or_not_one():
    env, _ = gridcade.jax.make("pacman")
    state = env.reset(KEY)[1]
    for action in (1.0, jnp.float32(1), True, "up"):
        with pytest.raises(TypeError, match="must be an integer"):
            env.step(KEY, state, action)
    refuses("use jax.vmap", env.step, KEY, state, [0, 1])
    refuses("use jax.vmap", env.reset, random.split(KEY, 2))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"start_stage": 0}, "start_stage is 0; it must be from 1 to"),
        ({"ghosts": np.array([1, 9])}, "ghosts is 9; it must be from"),
        ({"lives": np.array([], int)}, "lives has 0 values"),
        ({"lives": np.ones((2, 2), int)}, "lives has shape"),
        ({"max_steps_in_episode": 0}, "max_steps_in_episode is 0"),
        ({"num_levels": -1}, "num_levels is -1"),
        ({"num_levels": 2**40}, "num_levels is beyond 32 bits"),
        ({"first_level": np.array([5, 2**32 + 5]), "num_levels": 1}, "first_level is beyond 32"),
        ({"first_level": 7}, "first_level is 7, but num_levels is 0"),
        ({"first_level": 2**31 - 2, "num_levels": 5}, "first_level is 2147483646"),
    ],
)
def test_params_out_of_range(make, change, words):
    env, params = make("pacman")
    refuses(words, lambda: jax.jit(env.reset)(KEY, params.replace(**change)))


def test_params_of_another_game():
    with pytest.raises(TypeError, match="params must be pacman's"):
        gridcade.jax.make("pacman")[0].reset(KEY, gridcade.jax.make("breakout")[1])


@pytest.mark.parametrize(
    ("game", "options", "words"),
    [
        ("pacmen", {}, "pacmen"),
        (["pacman", "shooter"], {}, "one environment for each"),
        ("pacman", {"ghost": 2}, "no option 'ghost'"),
        ("pacman", {"autoreset_mode": "Disabled"}, "not an option in JAX"),
        ("pacman", {"levels": range(0, 10**12, 2)}, "give 1 to 256"),
        ("pacman", {"levels": [2**32 + 5, 2**32 + 9]}, "first_level is beyond 32 bits"),
    ],
)
def test_bad_options(game, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        gridcade.jax.make(game, **options)
