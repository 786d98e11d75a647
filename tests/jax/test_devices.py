"""A batch that is spread over several devices gives what one device does."""

PROGRAM = """
import jax
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 4)
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, PartitionSpec as P
import gridcade.jax

env, params = gridcade.jax.make("shooter", view=5)
keys = jax.random.split(jax.random.PRNGKey(0), 8)

def seen(key, state):
    def step(state, key):
        obs, state, *_ = env.step(key, state, jax.random.randint(key, (), 0, 5))
        return state, obs.sum()
    return jax.lax.scan(step, state, jax.random.split(key, 60))[1].sum()

def gradient(weight, keys, states):
    return jax.grad(lambda weight: (weight * jax.vmap(seen)(keys, states)).sum())(weight)

given = 1.0, keys, jax.vmap(env.reset)(keys)[1]
mesh = Mesh(np.array(jax.devices()), "d")
spread = jax.shard_map(gradient, mesh=mesh, in_specs=(P(), P("d"), P("d")), out_specs=P())
by_device = jax.tree.map(lambda leaf: leaf.reshape(4, 2, *leaf.shape[1:]), given[1:])
mapped = jax.pmap(gradient, in_axes=(None, 0, 0))(1.0, *by_device).sum()
print(gradient(*given), jax.jit(spread)(*given), mapped)
"""


def test_gradients_under_shard_map_and_pmap_count_every_device(python):
    alone, sharded, mapped = map(float, python(PROGRAM).split())
    assert alone == sharded == mapped > 0
