"""The environment works whichever of JAX's settings a program chooses."""

import jax
import numpy as np
import pytest
from jax import random

import gridcade.jax


def everything(env, params, key):
    obs, state = env.reset(key, params)
    step = env.step(key, state, 1, params)
    return (
        (obs, step, env.step_env(key, state, 1, params), env.get_obs(state)),
        env.from_snapshot(env.to_snapshot(step[1])),
        (env.is_terminal(state, params), env.is_truncated(state, params)),
    )


@pytest.mark.parametrize(
    "setting",
    [
        lambda: jax.default_prng_impl("rbg"),
        lambda: jax.legacy_prng_key("error"),
        lambda: jax.numpy_dtype_promotion("strict"),
        lambda: jax.numpy_rank_promotion("raise"),
        jax.disable_jit,
    ],
    ids=["rbg", "no legacy keys", "strict types", "strict ranks", "no jit"],
)
def test_a_setting_changes_no_result(setting):
    env, params = gridcade.jax.make("breakout")
    key = random.key(0)
    with setting():
        results = everything(env, params, key)
    jax.tree.map(np.testing.assert_array_equal, results, everything(env, params, key))


@pytest.mark.parametrize("kind", ["rbg", "unsafe_rbg", "philox2x32", "threefry4x32"])
def test_keys_of_other_kinds_each_give_their_own_episode_under_vmap_too(kind):
    if "x32" in kind and jax.__version_info__ < (0, 10, 2):
        pytest.skip("this JAX may lack such keys")
    env, _ = gridcade.jax.make("shooter")
    keys = random.split(random.key(0, impl=kind), 3)
    together = np.asarray(jax.vmap(env.reset)(keys)[1].data)
    np.testing.assert_array_equal(together, [env.reset(key)[1].data for key in keys])
    assert len(np.unique(together, axis=0)) == 3


def test_debug_nans_sees_none_in_memory_that_a_reset_leaves_unwritten():
    env, _ = gridcade.jax.make("breakout")
    keys = random.split(random.key(0), 8)
    for _ in range(30):
        # The allocator hands these bytes out again.
        jax.block_until_ready([jax.numpy.full(8, np.nan) for _ in range(20)])
        with jax.debug_nans(True):
            assert not jax.vmap(env.reset)(keys)[1].time.any()
