"""Which episodes are to be played, as the native runner takes it."""

import dataclasses
from collections.abc import Mapping
from typing import Any, SupportsIndex


@dataclasses.dataclass(frozen=True)
class Schedule:
    game: str
    options: Mapping[str, Any]
    episodes: int
    seed: SupportsIndex
    num_envs: int | None
    first_episode: int = 0
