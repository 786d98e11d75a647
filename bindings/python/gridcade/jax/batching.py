"""Turns any nest of `vmap`s into one call on a batch, which each device makes for its own part."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import reduce
from itertools import accumulate
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_batching import custom_vmap

#: Takes a seed, an action, parameters and a state's data. All have the action's shape in front,
#: and so do the results.
Call = Callable[..., list[jax.Array]]


def batched(call: Call) -> Call:
    @custom_vmap
    def whole(*inputs: jax.Array) -> Any:
        return _by_device(_varying(call), inputs)

    @whole.def_vmap
    def with_axis(size: int, mapped: list[bool], *inputs: jax.Array) -> Any:
        pairs = zip(inputs, mapped, strict=True)
        rows = [each if has else jnp.broadcast_to(each, (size, *each.shape)) for each, has in pairs]
        results = whole(*rows)
        return results, [True] * len(results)

    return whole


def mesh_of(inputs: Any) -> AbstractContextManager[Any]:
    """Without `jax.set_mesh`, new arrays have no mesh, so `vmap` can't shard them."""
    meshes = (jax.typeof(given).sharding.mesh for given in jax.tree.leaves(inputs))
    explicit = next((mesh for mesh in meshes if mesh.explicit_axes), None)
    if explicit is None or not jax.sharding.get_abstract_mesh().empty:
        return nullcontext()
    return jax.sharding.use_abstract_mesh(explicit)


def joined(arrays: Sequence[jax.Array]) -> jax.Array:
    """Makes one flat array. Under `vmap`, `concatenate` won't mix sharded arrays with others."""
    ends = list(accumulate(array.size for array in arrays))
    pairs = zip(arrays, ends, strict=True)
    return reduce(
        jnp.add, (jnp.pad(each.ravel(), (end - each.size, ends[-1] - end)) for each, end in pairs)
    )


def _by_device(call: Call, inputs: tuple[jax.Array, ...]) -> Any:
    """Splits the batch as the inputs are split over a mesh's explicit axes, if they are."""
    shardings = [jax.typeof(given).sharding for given in inputs]
    meshes = [sharding.mesh for sharding in shardings if any(sharding.spec)]
    if not meshes:
        return call(*inputs)
    axes = range(inputs[1].ndim)
    spec = jax.P(*(next((s.spec[at] for s in shardings if s.spec[at]), None) for at in axes))
    parts = jax.sharding.reshard(inputs, jax.NamedSharding(meshes[0], spec))
    return jax.shard_map(call, mesh=meshes[0], in_specs=spec, out_specs=spec)(*parts)


def _varying(call: Call) -> Call:
    """Makes the results vary by device as the inputs do, at no cost once it is compiled.

    Under `shard_map`, JAX takes a foreign call's results to be equal on all devices, and would then
    sum gradients wrongly.
    """

    def varying(*inputs: jax.Array) -> list[jax.Array]:
        either = jnp.stack([given.any() for given in inputs]).any()
        return [jnp.where(either, result, result) for result in call(*inputs)]

    return varying
