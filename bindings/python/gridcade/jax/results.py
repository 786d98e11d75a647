"""What each operation returns, made from the arrays that C++ fills."""

import enum
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from gymnax.environments import environment

from gridcade import _native

Info = dict[str, Any]

# These follow the order of envs/pure/call.h.
_INFO_COLUMNS = ("score", "lives", "stage", "level_id")


class Operation(enum.IntEnum):
    """The numbers match those in envs/pure/call.h."""

    RESET = 0
    STEP = 1
    STEP_ONLY = 2
    OBSERVE = 3


class Outputs(NamedTuple):
    """The order is that of envs/pure/call.h, which says what each operation leaves unwritten."""

    data: jax.Array
    obs: jax.Array
    final_obs: jax.Array
    time: jax.Array
    reward: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    info: jax.Array


@struct.dataclass
class State(environment.EnvState):  # type: ignore[misc]
    """``data`` is the whole state. ``time`` and ``terminated`` are copies, to be read only."""

    terminated: jax.Array
    data: jax.Array


def results_of(game: _native.PureGame, operation: Operation, out: Outputs) -> tuple[Any, ...]:
    """An observation, a state, and for a step the rest of gymnax's values. None is unwritten."""
    restarts = operation in (Operation.RESET, Operation.STEP)
    state = State(
        out.time, jnp.zeros_like(out.terminated) if restarts else out.terminated, out.data
    )
    if operation in (Operation.RESET, Operation.OBSERVE):
        return out.obs, state
    names = _INFO_COLUMNS if game.has_levels() else _INFO_COLUMNS[:-1]
    info: Info = {name: out.info[column] for column, name in enumerate(names)}
    if events := game.event_columns():
        info["events"] = {name: out.info[column] for name, column in events.items()}
    info["discount"] = 1 - out.terminated.astype(np.float32)
    if operation is Operation.STEP_ONLY:
        return out.obs, state, out.reward, out.terminated, info
    info |= {
        "terminated": out.terminated,
        "truncated": out.truncated,
        # XLA leaves this copy out of a program that doesn't use it.
        "final_observation": jnp.where(out.terminated | out.truncated, out.final_obs, out.obs),
    }
    return out.obs, state, out.reward, out.terminated, out.truncated, info
