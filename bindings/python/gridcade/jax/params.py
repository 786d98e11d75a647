"""The per-episode options, as a pytree that can be traced."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from gymnax.environments.environment import EnvParams

from gridcade import _native
from gridcade._env.options import value_of

_MAX_STEPS = 2**30  # kMaxCounter in envs/pure/call.h.


@struct.dataclass
class Params(EnvParams):  # type: ignore[misc]
    """Each game's subclass adds ``start_stage``, ``lives`` and the game's own options.

    Each of those, and ``first_level``, is an integer or a 1-D array from which every episode
    draws. The level is one of the ``num_levels`` from ``first_level`` on, or with ``num_levels=0``
    the built-in one.
    """

    max_steps_in_episode: Any = _MAX_STEPS
    num_levels: Any = 0
    first_level: Any = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, range):  # It can't be a leaf.
                _require_few(name, len(value))
                object.__setattr__(self, name, value := np.array(value))
            # `jax.jit` would wrap a NumPy integer round without a word.
            whole = isinstance(value, int | np.integer | np.ndarray) and _is_whole(value)
            if whole and not (np.abs(value) < 2**31).all():
                raise ValueError(f"{name} is beyond 32 bits")

    def __reduce__(self) -> tuple[Any, ...]:
        return _params_of, (vars(self),)


@functools.cache
def _class_with(names: tuple[str, ...]) -> type[Params]:
    # A dataclass wants defaults here, since its base has them.
    members: dict[str, Any] = {"__annotations__": dict.fromkeys(names, Any), **dict.fromkeys(names)}
    members |= {"__module__": __name__, "__qualname__": f"Params[{','.join(names)}]"}
    own: type[Params] = struct.dataclass(type("Params", (Params,), members))
    return own


def __getattr__(name: str) -> type[Params]:
    """`pickle` looks a class up by its qualified name, perhaps before any game has been made."""
    if not name.startswith("Params["):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _class_with(tuple(name.removeprefix("Params[").removesuffix("]").split(",")))


def _params_of(values: Mapping[str, Any]) -> Params:
    shared = {field.name for field in dataclasses.fields(Params)}
    return _class_with(tuple(name for name in values if name not in shared))(**values)


def default_params(names: Sequence[str], texts: Mapping[str, str]) -> Params:
    """Reads the canonical text of the options with these names, `levels` and the step limit."""
    limit = min(int(texts.get("max_episode_steps", _MAX_STEPS)), _MAX_STEPS)
    values: dict[str, Any] = {"max_steps_in_episode": limit}
    levels = value_of(texts.get("levels", "none"))
    if isinstance(levels, range) and levels.step == 1:
        values |= {"first_level": levels.start, "num_levels": levels.stop - levels.start}
    elif levels is not None:
        values |= {"first_level": levels, "num_levels": 1}
    values |= {name: value_of(texts[name]) for name in names}
    return _params_of({k: np.array(v) if isinstance(v, list) else v for k, v in values.items()})


def row_of(params: Params, names: Sequence[str], game: str) -> list[jax.Array]:
    """Checks types and shapes, and follows the order of envs/pure/call.h. C++ checks values."""
    if type(params) is not _class_with(tuple(names)):
        raise TypeError(f"params must be {game}'s: start from env.default_params and use replace")
    row = [
        as_scalar("max_steps_in_episode", step_limit(params)),
        as_scalar("num_levels", params.num_levels),
    ]
    for name in ("first_level", *names):
        choices = as_int32(name, getattr(params, name))
        if choices.ndim > 1:
            raise ValueError(f"{name} has shape {choices.shape}; give one value or a 1-D array")
        _require_few(name, choices.size)
        row.append(choices)
    return row


def step_limit(params: Params) -> Any:
    return _MAX_STEPS if params.max_steps_in_episode is None else params.max_steps_in_episode


def as_scalar(name: str, value: Any) -> jax.Array:
    number: jax.Array = as_int32(name, value)
    if number.ndim != 0:
        raise ValueError(f"{name} has shape {number.shape}; give one value, or use jax.vmap")
    return number


def as_int32(name: str, value: Any) -> Any:
    """What doesn't fit becomes the lowest int32, which C++ refuses. A cast would wrap it round."""
    traced = any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(value))
    library: Any = jnp if traced else np
    numbers = library.asarray(value)
    if numbers.size > 0 and not np.issubdtype(numbers.dtype, np.integer):
        raise TypeError(f"{name} is of type {numbers.dtype}; it must be an integer")
    if np.can_cast(numbers.dtype, np.int32):
        return numbers.astype(np.int32)
    narrow = numbers.astype(np.int32)
    fits = (narrow.astype(numbers.dtype) == numbers) & ((narrow < 0) == (numbers < 0))
    return library.where(fits, narrow, np.int32(-(2**31)))


def _is_whole(value: Any) -> bool:
    return np.asarray(value).dtype.kind in "iu"


def _require_few(name: str, count: int) -> None:
    if not 1 <= count <= _native.MAX_PURE_CHOICES:
        raise ValueError(f"{name} has {count} values; give 1 to {_native.MAX_PURE_CHOICES}")
