"""Notes each environment that is made, so that a training run knows what its learner trains in."""

import dataclasses
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from gridcade._native import StepCount


@dataclasses.dataclass(eq=False)
class Usage:
    games: tuple[str, ...]
    options: dict[str, str]
    count: StepCount
    is_made_by_a_run: bool = False

    @property
    def steps(self) -> int:
        """The steps of all the environment's slots together."""
        return self.count.steps


#: Each environment holds its own entry, so the entry lives as long as the environment.
ALIVE: weakref.WeakSet[Usage] = weakref.WeakSet()
_watchers: dict[object, list[Usage]] = {}


def new_usage(games: tuple[str, ...], options: Mapping[str, str], count: StepCount) -> Usage:
    ALIVE.add(usage := Usage(games, dict(options), count))
    for made in list(_watchers.values()):
        made.append(usage)
    return usage


@contextmanager
def environments_made() -> Iterator[list[Usage]]:
    """Gives a list that grows with each environment that this process makes within the block."""
    made = _watchers[key := object()] = []
    try:
        yield made
    finally:
        del _watchers[key]
