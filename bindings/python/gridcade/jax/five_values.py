"""The step of gymnax 0.0.x, for scripts that were written for it."""

import copy
from typing import Any

import jax

from gridcade.jax.results import Info


class FiveValues:
    """Gives ``obs, state, reward, done, info``, where every entry of ``info`` is one number.

    It wraps an environment whose step gives six values, or gymnax 1.x's wrappers around one.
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

    def step(
        self, key: jax.Array, state: Any, action: Any, params: Any = None
    ) -> tuple[jax.Array, Any, jax.Array, jax.Array, Info]:
        obs, state, reward, terminated, truncated, info = self._env.step(key, state, action, params)
        flat = {name: info[name] for name in info if name not in ("final_observation", "events")}
        flat |= {f"events/{name}": count for name, count in info.get("events", {}).items()}
        return obs, state, reward, terminated | truncated, flat
