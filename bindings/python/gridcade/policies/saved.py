"""The file of a `gridcade.nn.Network`, which plays without PyTorch. See docs/formats.md."""

import dataclasses
import json
import os
from typing import Any

import numpy as np

from gridcade import _native
from gridcade._support.files import replacing
from gridcade.aliases import Array, PathLike
from gridcade.policies.files import safetensors_of
from gridcade.policies.native import NativePolicy
from gridcade.policies.options import observation_in

#: A tensor's name in the file is this and its parameter's name.
PREFIX = "network."


@dataclasses.dataclass(frozen=True)
class SavedNetwork:
    env_id: str
    #: The game's options, with the observation's among them.
    options: dict[str, str]
    sizes: dict[str, Any]
    arrays: dict[str, Array]

    @staticmethod
    def of(agent: object) -> "SavedNetwork | None":
        """A copy of the agent's weights, if it is a network."""
        return getattr(agent, "_as_saved", lambda: None)()

    def as_bytes(self) -> bytes:
        run = {"env_id": self.env_id, "options": self.options, "network": self.sizes}
        return safetensors_of(self.arrays, run, "gridcade policy", _native.POLICY_VERSION)

    def save(self, path: PathLike) -> None:
        content = self.as_bytes()
        with replacing(path) as draft:
            draft.write_bytes(content)

    def policy(self) -> "SavedPolicy":
        return SavedPolicy(self.as_bytes(), "the network")


class SavedPolicy(NativePolicy):
    """Takes the action with the highest output. Its ``options`` say which observations it takes."""

    def __init__(self, content: bytes, name: str) -> None:
        super().__init__(_native.Policy.saved(content, os.fsencode(name)))
        run = json.loads(_native.read_tensors(content, b"")[2])
        self.name = name
        self._content, self._shape = content, tuple(run["network"]["obs_shape"])
        self.options = observation_in(run["env_id"], run["options"])

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedPolicy, (self._content, self.name)

    def _evaluate(self, obs: Array, episode_start: Array | None) -> tuple[Array, Array]:
        if np.shape(obs)[1:] != self._shape:
            raise ValueError(
                f"obs has shape {np.shape(obs)}; it must be a batch of {self._shape}, the shape of "
                "the observations that the network was made for"
            )
        return self.network.evaluate(obs)


def playable(agent: Any) -> Any:
    """A network gives outputs, so its policy plays for it. Any other agent is left as it is."""
    saved = SavedNetwork.of(agent)
    return agent if saved is None else saved.policy()
