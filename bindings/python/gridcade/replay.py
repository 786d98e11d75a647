"""An episode as its seed and actions."""

import dataclasses
import os
import sys
from collections.abc import Sequence
from typing import Any, SupportsIndex

from gridcade import _native
from gridcade.aliases import AgentLike, Array, PathLike, Policy
from gridcade.files import write_text
from gridcade.options import as_count, as_text
from gridcade.players import plan
from gridcade.schedule import Schedule


@dataclasses.dataclass(frozen=True)
class Replay:
    """``make(game, **options)``, ``reset(seed=seed)`` and these actions play the episode again."""

    game: str
    options: dict[str, str]
    seed: int
    actions: tuple[int, ...] = dataclasses.field(repr=False)
    score: int

    @classmethod
    def from_actions(
        cls, game: str, seed: SupportsIndex, actions: Sequence[int] | Array, **options: Any
    ) -> "Replay":
        """For an episode that your own loop played. The actions may stop before its end."""
        return cls(*_native.make_replay(game, as_text(options), seed, actions))

    @classmethod
    def play(
        cls,
        game: str | None,
        agent: AgentLike | None = None,
        seed: SupportsIndex = 0,
        steps: int | None = None,
        **options: Any,
    ) -> "Replay":
        """Plays one episode, or its first ``steps``, with any agent that `evaluate` takes.

        By default that is the expert. A seed from an evaluation gives that evaluation's episode.
        """
        return record_replay(*plan(game, agent, options, seed=seed), steps)

    @classmethod
    def load(cls, path: PathLike) -> "Replay":
        """Reads a ``.replay`` file, and verifies it by playing it."""
        return cls(*_native.load_replay(os.fsencode(path)))

    def save(self, path: PathLike) -> None:
        write_text(path, _native.replay_text(self.game, self.options, self.seed, self.actions))


def record_replay(schedule: Schedule, player: str | Policy, steps: int | None) -> Replay:
    count = None if steps is None else min(as_count("steps", steps), sys.maxsize)
    return Replay(*_native.record(schedule, player, count))
