"""Plays a native network, as a function from observations to actions."""

from typing import Any

import numpy as np

from gridcade import _native
from gridcade.aliases import Array


class NativePolicy:
    """Takes the action that the network finds likeliest.

    One with memory keeps it for each row of the batch, and clears it where ``episode_start`` is
    true. So it plays one batch at a time, and each call is a step.
    """

    def __init__(self, network: _native.Policy) -> None:
        self.network = network
        self._memories: _native.Memories | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return NativePolicy, (self.network,), vars(self) | {"_memories": None}

    def __call__(self, obs: Array, episode_start: Array | None = None) -> Array:
        return np.asarray(self._evaluate(obs, episode_start)[0].argmax(1))

    def outputs(self, obs: Array, episode_start: Array | None = None) -> Array:
        """A row for each observation: the actions' logits, and then the value."""
        return np.column_stack(self._evaluate(obs, episode_start))

    def _evaluate(self, obs: Array, episode_start: Array | None) -> tuple[Array, Array]:
        if not self.network.remembers:
            return self.network.evaluate(obs)
        if episode_start is None or np.shape(episode_start) != (len(obs),):
            raise ValueError(
                "this policy has memory, so call it as policy(obs, episode_start), with a flag "
                "for each observation that is true at the first step of an episode"
            )
        if self._memories is None or np.all(episode_start):
            self._memories = _native.Memories(len(obs))
        self._memories.clear(np.flatnonzero(episode_start).tolist())
        return self.network.evaluate(obs, self._memories)
