import jax
import jax.numpy as jnp
import numpy as np
import pytest

import gridcade


@pytest.mark.parametrize("transform", [lambda function: function, jax.jit, jax.vmap])
def test_unpack_gives_the_planes_as_a_jax_array(game, transform):
    planes, _ = gridcade.make_vec(game, 3).reset(seed=0)
    envs = gridcade.make_vec(game, 3, obs="packed")
    packed = jnp.asarray(envs.reset(seed=0)[0])
    unpacked = transform(lambda obs: gridcade.unpack(obs, envs.obs_width))(packed)
    assert isinstance(unpacked, jax.Array)
    np.testing.assert_array_equal(np.asarray(unpacked), planes, strict=True)


def test_jax_arrays_serve_as_seeds_and_actions():
    results = []
    for form in (lambda values: values, jnp.asarray):
        env, envs = gridcade.make("shooter"), gridcade.make_vec("shooter", 2)
        env.reset(seed=form(3))
        env.step(form(2))
        envs.reset(seed=form([4, 5]))
        envs.step(form([1, 2]))
        results.append((env.np_random_seed, env.get_state(), envs.np_random_seed, envs.get_state()))
    assert results[0] == results[1]
