"""A batch that is spread over several devices gives what one device does."""

import re

import jax
import numpy as np
import pytest
from jax import P, random
from jax.sharding import AxisType, Mesh

import gridcade.jax

KEYS = random.split(random.key(0), 8)


def explicit_mesh(*shape):
    return jax.make_mesh(shape, tuple("de"[: len(shape)]), (AxisType.Explicit,) * len(shape))


def spread(array, mesh):
    return jax.device_put(array, jax.NamedSharding(mesh, P(*mesh.axis_names)))


def assert_same(left, right):
    jax.tree.map(np.testing.assert_array_equal, left, right)


def test_gradients_under_shard_map_and_pmap_count_every_device(make):
    env, _ = make("shooter", view=5)

    def seen(key, state):
        def step(state, key):
            obs, state, *_ = env.step(key, state, random.randint(key, (), 0, 5))
            return state, obs.sum()

        return jax.lax.scan(step, state, random.split(key, 60))[1].sum()

    def gradient(weight, keys, states):
        return jax.grad(lambda weight: (weight * jax.vmap(seen)(keys, states)).sum())(weight)

    given = jax.device_get((1.0, random.key_data(KEYS), jax.vmap(env.reset)(KEYS)[1]))
    mesh = Mesh(np.array(jax.devices()), "d")
    sharded = jax.shard_map(gradient, mesh=mesh, in_specs=(P(), P("d"), P("d")), out_specs=P())
    by_device = jax.tree.map(lambda leaf: leaf.reshape(4, 2, *leaf.shape[1:]), given[1:])
    mapped = jax.pmap(gradient, in_axes=(None, 0, 0))(1.0, *by_device)
    assert jax.jit(gradient)(*given) == float(jax.jit(sharded)(*given)) == sum(mapped.tolist()) > 0


def test_on_an_explicit_mesh_each_device_steps_its_own_part(make):
    env, params = make("pacman", obs="packed", max_episode_steps=3)

    def play(key):
        own = params.replace(start_stage=random.randint(key, (), 1, 9), lives=range(1, 4))

        def step(state, key):
            _, state, *rest = env.step(key, state, random.randint(key, (), 0, 5), own)
            return state, rest

        state, steps = jax.lax.scan(step, env.reset(key, own)[1], random.split(key, 5))
        return steps, env.get_obs(state), env.step_env(key, state, 0)

    play_all, mesh = jax.jit(jax.vmap(play)), explicit_mesh(4)
    keys = spread(KEYS, mesh)
    with jax.set_mesh(mesh):
        program = play_all.lower(keys).compile()
        results = program(keys)
    states = rf"u32\[(\d+),{env.state_space().spaces['data'].shape[0]}\]"
    assert set(re.findall(states, program.as_text())) == {"2"}
    assert {len(leaf.addressable_shards[0].data) for leaf in jax.tree.leaves(results)} == {2}
    assert_same(results, play_all(KEYS))


@pytest.mark.parametrize("shape", [(4,), (2, 2)])
def test_sharded_keys_step_where_no_mesh_is_set(make, shape):
    env, _ = make("breakout")
    reset, step = env.reset, lambda key, state: env.step(key, state, 1)
    for _ in shape:
        reset, step = jax.vmap(reset), jax.vmap(step)
    keys = KEYS.reshape(*shape[:-1], -1)
    sharded = spread(keys, explicit_mesh(*shape))
    assert_same(step(sharded, reset(sharded)[1]), step(keys, reset(keys)[1]))


def test_sharded_actions_step_from_one_state():
    env, _ = gridcade.jax.make("pacman")
    state, actions, mesh = env.reset(KEYS[0])[1], np.arange(4), explicit_mesh(4)
    step = jax.jit(jax.vmap(lambda action: env.step_env(random.key(0), state, action)))
    expected, sharded = step(actions), spread(actions, mesh)
    with jax.set_mesh(mesh):
        results = step(sharded)
    assert_same(results, expected)
