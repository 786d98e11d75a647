"""Names for the types that the package's signatures share."""

import os
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Image: TypeAlias = NDArray[np.uint8]
Info: TypeAlias = dict[str, Any]
PathLike: TypeAlias = str | os.PathLike[str]
#: One game, or several that a batch's slots take in turn.
Games: TypeAlias = str | Sequence[str]
Levels: TypeAlias = str | Sequence[int]
Indices: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | Array
Seeds: TypeAlias = SupportsIndex | Sequence[SupportsIndex | None] | Array | None

#: ``policy(obs, episode_start) -> actions``, on batches.
Policy: TypeAlias = Callable[[Array, NDArray[np.bool_]], Any]
#: An agent's name, a checkpoint's path, or a policy, which may also be a plain ``f(obs)``.
AgentLike: TypeAlias = PathLike | Policy | Callable[[Array], Any]
