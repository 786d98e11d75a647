"""The call into C++ from a device that has no handler, as a callback to the host."""

from functools import partial
from typing import Any

import jax
import numpy as np

from gridcade import _native
from gridcade.aliases import Array
from gridcade.jax.results import Outputs

_MESSAGE = jax.ShapeDtypeStruct((512,), np.uint8)  # An error's text, then zeros.


def call_on_host(
    game: _native.PureGame,
    header: list[int],
    shapes: list[jax.ShapeDtypeStruct],
    *inputs: jax.Array,
) -> list[jax.Array]:
    """An exception is a side effect, which JAX forbids in `pure_callback`.

    So that callback returns the error's text, and a second one, which may have side effects, raises
    it. That is not `io_callback`, which JAX refuses in a `cond` or a `while_loop` under `vmap`.
    """
    run = partial(_run, game, header, shapes)
    outputs, message = jax.pure_callback(run, (shapes, _MESSAGE), *inputs)
    jax.lax.cond(message[0] != 0, partial(jax.debug.callback, _raise), lambda _: None, message)
    return list(outputs)


def _run(
    game: _native.PureGame, header: list[int], shapes: list[jax.ShapeDtypeStruct], *given: Any
) -> tuple[list[Array], Array]:
    *inputs, data = (np.asarray(array, order="C") for array in given)
    outputs = [np.zeros(each.shape, each.dtype) for each in shapes]
    outputs[0][...] = data
    text = b""
    try:
        game.run(header, inputs, outputs)
    except ValueError as error:
        text = str(error).encode()
        # Until the error is raised, nothing may pass for a result. No step accepts these states.
        for name, output in zip(Outputs._fields, outputs, strict=True):
            output[...] = np.nan if name == "reward" else 0
    return outputs, np.frombuffer(text[: _MESSAGE.size].ljust(_MESSAGE.size, b"\0"), np.uint8)


def _raise(message: jax.Array) -> None:
    raise ValueError(np.asarray(message).tobytes().rstrip(b"\0").decode(errors="replace"))
