"""What can be freed, shared, donated and stored."""

import copy
import gc
import pickle
import weakref

import jax
import numpy as np
import pytest
from jax import random

import gridcade.jax

KEY = random.key(0)


def make_many_others():
    """More than are kept for sharing."""
    for limit in range(1, 20):
        gridcade.jax.make("breakout", max_episode_steps=limit)
    gc.collect()


def test_environments_with_equal_options_share_their_programs():
    first, second = (gridcade.jax.make("pacman", view=3, lives=7)[0] for _ in range(2))
    for env in (first, second):
        env.step(KEY, env.reset(KEY)[1], 0)
    assert first._call.run is second._call.run and first._call.run._cache_size() == 2


def test_an_environment_and_its_programs_are_freed():
    env, _ = gridcade.jax.make("pacman", view=3, lives=8)
    jax.block_until_ready(env.step(KEY, env.reset(KEY)[1], 0))
    parts = [weakref.ref(part) for part in (env, env._single, env._game, env._call.run)]
    del env
    make_many_others()
    assert [part() for part in parts] == [None] * len(parts)


def test_a_compiled_program_outlives_its_environment():
    level = "#######\n#P...G#\n#.###.#\n#.....#\n#######\n"
    env, _ = gridcade.jax.make("pacman", layout_text=level, obs="rgb")
    program = jax.jit(env.reset).lower(KEY).compile()
    expected, game = jax.device_get(program(KEY)), weakref.ref(env._game)
    del env
    make_many_others()
    assert game() is None
    jax.tree.map(np.testing.assert_array_equal, program(KEY), expected)


def test_the_structure_of_params_and_of_a_state_opens_in_a_new_process(python, tmp_path):
    env, params = gridcade.jax.make("pacman", ghosts=2)
    stored = tmp_path / "trees.pickle"
    stored.write_bytes(pickle.dumps(jax.tree.flatten((params, jax.device_get(env.reset(KEY)[1])))))
    program = """
import pickle, sys, jax
leaves, structure = pickle.load(open(sys.argv[1], "rb"))
params, state = structure.unflatten(leaves)
import gridcade.jax
env, _ = gridcade.jax.make("pacman")
print(params.ghosts, env.step(jax.random.key(0), state, 0, params)[1].time)
"""
    assert python(program, stored) == "2 1"


def test_params_and_states_that_were_pickled_by_0_2_0_open():
    params = pickle.loads(
        b"cgridcade.jax.params\n_params_of\n((dVmax_steps_in_episode\nI50\nsVnum_levels\nI0\n"
        b"sVfirst_level\nI0\nsVstart_stage\nI1\nsVlives\nI3\nsVghosts\nI2\nstR."
    )
    assert params == gridcade.jax.make("pacman", max_episode_steps=50, lives=3, ghosts=2)[1]
    assert pickle.loads(b"cgridcade.jax.env\nState\n.") is gridcade.jax.State


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_of_an_environment_still_gives_five_values(duplicate):
    env = duplicate(gridcade.jax.make("breakout", five_values=True)[0])
    assert len(env.step(KEY, env.reset(KEY)[1], 0)) == 5


def test_all_results_can_be_donated_together(make):
    env, params = make("breakout", events=True)
    start = env.reset(KEY)
    state = start[1]
    results = [
        start,
        [
            step(KEY, state, 0)
            for step in (env.step, env.step_env, gridcade.jax.FiveValues(env).step)
        ],
        env.from_snapshot(env.to_snapshot(state)),
        (env.get_obs(state), env.is_terminated(state), env.is_truncated(state, params)),
    ]
    expected = jax.tree.map(lambda leaf: np.array(leaf + 0), results)
    returned = jax.jit(lambda tree: tree, donate_argnums=0)(results)
    jax.tree.map(np.testing.assert_array_equal, returned, expected)
    assert state.data.is_deleted()
