"""The one call into C++: an XLA foreign function on the CPU, and elsewhere a host callback."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial, reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.backend import backends

from gridcade import _native
from gridcade.jax.batching import batched, joined, mesh_of
from gridcade.jax.host import call_on_host
from gridcade.jax.results import Operation, Outputs, results_of

_TARGET = "gridcade_pure"
jax.ffi.register_ffi_target(_TARGET, _native.XLA_HANDLER, "cpu")


@dataclasses.dataclass(frozen=True)
class Caller:
    game: _native.PureGame
    obs: jax.ShapeDtypeStruct
    #: These platforms call the handler. The rest go through the host.
    platforms: tuple[str, ...] = ("cpu",)

    @cached_property
    def run(self) -> Callable[..., Any]:
        """`_run`, compiled. JAX keeps a function's programs as long as the function lives."""
        return jax.jit(partial(_run, self.game, self.obs, self.platforms), static_argnums=0)


#: Environments with equal settings share their programs. Those of other settings go in time.
shared_caller = lru_cache(maxsize=8)(Caller)


def _run(
    game: _native.PureGame,
    obs: jax.ShapeDtypeStruct,
    platforms: tuple[str, ...],
    operation: Operation,
    key: Any,
    action: jax.Array,
    params: Sequence[jax.Array],
    data: jax.Array | None,
) -> tuple[Any, ...]:
    """Takes one environment. `jax.vmap` turns it into one call on a batch."""
    header = [operation, *(np.size(choices) for choices in params[2:])]
    with mesh_of((key, action, params, data)):
        outputs = batched(partial(_call, game, obs, platforms, header))(
            jnp.zeros(2, np.uint32) if operation is Operation.OBSERVE else _seed_of(key),
            action,
            joined(params),
            jnp.zeros(game.state_words(), np.uint32) if data is None else data,
        )
        return results_of(game, operation, Outputs(*outputs))


def _call(
    game: _native.PureGame,
    obs: jax.ShapeDtypeStruct,
    platforms: tuple[str, ...],
    header: list[int],
    *inputs: jax.Array,
) -> Any:
    def each(dtype: Any, *shape: int) -> jax.ShapeDtypeStruct:
        return jax.ShapeDtypeStruct((*inputs[1].shape, *shape), dtype)

    shapes = [
        each(np.uint32, game.state_words()),
        *[each(obs.dtype, *obs.shape)] * 2,
        *map(each, (np.int32, np.float32, bool, bool)),
        each(np.int32, game.info_columns()),
    ]
    foreign = partial(
        jax.ffi.ffi_call(_TARGET, shapes, input_output_aliases={3: 0}),
        header=np.array(header, np.int64),
        spec=np.frombuffer(game.spec(), np.uint8),
    )
    # The host's branch has a side effect, which would slow every start of a program, taken or not.
    if backends().keys() <= set(platforms):
        return foreign(*inputs)
    on_host = partial(call_on_host, game, header, shapes)
    return jax.lax.platform_dependent(*inputs, default=on_host, **dict.fromkeys(platforms, foreign))


def _seed_of(key: jax.Array) -> jax.Array:
    """Returns the seed's high and low half. So ``jax.random.key(7)`` is the seed 7."""
    words = jax.random.key_data(key)
    if words.ndim != 1:
        raise ValueError(f"got keys of shape {words.shape[:-1]}; give one, or use jax.vmap")
    if len(words) == 1:
        words = jnp.pad(words, (1, 0))
    # Under `vmap`, `jax.random.bits` would heed only the first key of some kinds.
    seed = jax.random.wrap_key_data(words[:2], impl="threefry2x32")
    return jax.random.key_data(reduce(jax.random.fold_in, words[2:], seed))
