"""The step of gymnax 0.0.x, for scripts that were written for it."""

import copy
from typing import Any

import jax
import jax.numpy as jnp

from gridcade.jax.results import Info

Step = tuple[jax.Array, Any, jax.Array, jax.Array, Info]


class FiveValues:
    """Gives ``obs, state, reward, done, info``, where every entry of ``info`` is one number.

    It wraps an environment whose step gives six values, or gymnax 1.x's wrappers around one.
    The step limit counts as a terminal state, as it does in gymnax 0.0.x.
    """

    def __init__(self, env: Any) -> None:
        self._env = env

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # `copy` and `pickle` ask before there is an `_env`.
            raise AttributeError(name)
        return getattr(self._env, name)

    def __deepcopy__(self, memo: Any) -> "FiveValues":
        """The inner environment is shared: copying one of gymnax's wrappers never ends."""
        return copy.copy(self)

    def step(self, key: jax.Array, state: Any, action: Any, params: Any = None) -> Step:
        obs, state, reward, terminated, truncated, info = self._env.step(key, state, action, params)
        return _with_flat_info(obs, state, reward, terminated | truncated, info)

    def step_env(self, key: jax.Array, state: Any, action: Any, params: Any = None) -> Step:
        obs, state, reward, _, info = self._env.step_env(key, state, action, params)
        return _with_flat_info(obs, state, reward, self.is_terminal(state, params), info)

    def is_terminal(self, state: Any, params: Any = None) -> jax.Array:
        return jnp.logical_or(
            self._env.is_terminated(state, params), self._env.is_truncated(state, params)
        )

    def discount(self, state: Any, params: Any = None) -> jax.Array:
        return 1 - self.is_terminal(state, params).astype(jnp.float32)


def _with_flat_info(
    obs: jax.Array, state: Any, reward: jax.Array, done: jax.Array, info: Info
) -> Step:
    flat = {name: info[name] for name in info if name not in ("final_observation", "events")}
    flat |= {f"events/{name}": count for name, count in info.get("events", {}).items()}
    return obs, state, reward, done, flat | {"discount": 1 - done.astype(jnp.float32)}
