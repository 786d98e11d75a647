"""An episode as its seed and actions."""

import dataclasses
import html
import os
import sys
from collections.abc import Sequence
from typing import Any, SupportsIndex

from gridcade import _native
from gridcade._env.options import as_count, as_text
from gridcade._support.files import write_text
from gridcade.aliases import AgentLike, Array, PathLike
from gridcade.drawing.animation import Animation
from gridcade.drawing.frames import ReplayFrames
from gridcade.players.choosing import Playing, plan
from gridcade.schedule import Schedule


@dataclasses.dataclass(frozen=True)
class Replay:
    """``make(game, **options)``, ``reset(seed=seed)`` and these actions play the episode again.

    In a game of several players, each step has a tuple with every player's action.
    """

    game: str
    options: dict[str, str]
    seed: int
    actions: tuple[Any, ...] = dataclasses.field(repr=False)
    score: int

    @classmethod
    def from_actions(
        cls, game: str, seed: SupportsIndex, actions: Sequence[Any] | Array, **options: Any
    ) -> "Replay":
        """Makes a replay of an episode that your own loop played. The actions may stop early."""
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

    def _repr_html_(self) -> str:
        """A notebook shows its first steps as a film."""
        return (
            f"{Animation.of(ReplayFrames(self))._repr_html_()}<pre>{html.escape(repr(self))}</pre>"
        )

    def save(self, path: PathLike) -> None:
        write_text(path, _native.replay_text(self.game, self.options, self.seed, self.actions))


def record_replay(schedule: Schedule, player: Playing, steps: int | None) -> Replay:
    count = None if steps is None else min(as_count("steps", steps), sys.maxsize)
    return Replay(*_native.record(schedule, player, count))
