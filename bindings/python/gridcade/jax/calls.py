"""The one call into C++: an XLA foreign function on the CPU, and elsewhere a host callback."""

import dataclasses
import enum
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from gridcade import _native
from gridcade.aliases import Array

_TARGET = "gridcade_pure"
jax.ffi.register_ffi_target(_TARGET, _native.XLA_HANDLER, "cpu")


class Operation(enum.IntEnum):
    """As in envs/pure/call.h."""

    RESET = 0
    STEP = 1
    STEP_ONLY = 2
    OBSERVE = 3


class Outputs(NamedTuple):
    """As in envs/pure/call.h, which says what each operation leaves unwritten."""

    data: jax.Array
    obs: jax.Array
    final_obs: jax.Array
    time: jax.Array
    reward: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    info: jax.Array


@dataclasses.dataclass(frozen=True)
class Caller:
    game: _native.PureGame
    obs: jax.ShapeDtypeStruct
    #: Those that call the handler. The rest go through the host.
    platforms: tuple[str, ...] = ("cpu",)

    @partial(jax.jit, static_argnums=(0, 1))
    def __call__(
        self,
        operation: Operation,
        key: jax.Array,
        action: jax.Array,
        params: Sequence[jax.Array],
        data: jax.Array | None,
    ) -> Outputs:
        """For one environment. `jax.vmap` turns it into one call on a batch."""
        words = self.game.state_words()
        outputs = [
            jax.ShapeDtypeStruct((words,), np.uint32),
            self.obs,
            self.obs,
            *(jax.ShapeDtypeStruct((), dtype) for dtype in (np.int32, np.float32, bool, bool)),
            jax.ShapeDtypeStruct((self.game.info_columns(),), np.int32),
        ]
        header = [operation, *(np.size(choices) for choices in params[2:])]
        foreign = partial(
            jax.ffi.ffi_call(
                _TARGET, outputs, vmap_method="broadcast_all", input_output_aliases={3: 0}
            ),
            header=np.array([self.game.id(), *header], np.int64),
        )
        callback = partial(
            jax.pure_callback,
            partial(self._on_host, header, outputs),
            outputs,
            vmap_method="broadcast_all",
        )
        results = jax.lax.platform_dependent(
            _seed_of(key),
            action,
            jnp.concatenate([jnp.ravel(choices) for choices in params]),
            jnp.zeros(words, np.uint32) if data is None else data,
            default=partial(_varying, callback),
            **dict.fromkeys(self.platforms, partial(_varying, foreign)),
        )
        return Outputs(*results)

    def _on_host(
        self, header: list[int], shapes: list[jax.ShapeDtypeStruct], *given: Any
    ) -> list[Array]:
        *inputs, data = (np.asarray(array, order="C") for array in given)
        outputs = [np.zeros(data.shape[:-1] + each.shape, each.dtype) for each in shapes]
        outputs[0][...] = data
        self.game.run(header, inputs, outputs)
        return outputs


def _varying(call: Callable[..., Any], *inputs: jax.Array) -> list[jax.Array]:
    """Makes the results vary by device as the inputs do, at no cost once it is compiled.

    Under `shard_map`, JAX takes a foreign call's results to be equal on all devices, and would then
    sum gradients wrongly.
    """
    either = jnp.stack([given.ravel()[0] == 0 for given in inputs]).any()
    return [jnp.where(either, result, result) for result in call(*inputs)]


def _seed_of(key: jax.Array) -> jax.Array:
    """The high and the low half. So ``jax.random.key(7)`` is the seed 7."""
    words = jax.random.key_data(key)
    if words.ndim != 1:
        raise ValueError(f"got keys of shape {words.shape[:-1]}; give one, or use jax.vmap")
    # Not `jax.random.bits`, which under `vmap` heeds only the first key of some kinds.
    seed = jax.random.wrap_key_data(words[:2], impl="threefry2x32")
    return jax.random.key_data(reduce(jax.random.fold_in, words[2:], seed))
