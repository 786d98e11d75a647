"""What happened in an evaluation's episodes, found by playing their actions again."""

import dataclasses
import operator
from collections.abc import Sequence
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from gridcade import _native
from gridcade._env.options import SPACE_OPTIONS, without_bots
from gridcade.replay import Replay
from gridcade.schedule import Schedule


@dataclasses.dataclass(frozen=True)
class LostLife:
    """One lost life. Its stage and its place are as they were when the fatal step began."""

    #: The episode's number in the evaluation.
    episode: int
    #: The fatal step, counted from 1.
    step: int
    stage: int
    #: The player's column and row.
    x: int
    y: int
    #: One of the causes that ``gridcade list GAME`` names.
    cause: str


@dataclasses.dataclass
class Episodes:
    schedule: Schedule
    seeds: Sequence[int]
    #: An episode has a byte for each step and player. This is empty if there were too many to keep.
    kept: Sequence[bytes]

    def replay(self, episode: SupportsIndex) -> Replay:
        if not 0 <= (episode := operator.index(episode)) < len(self.seeds):
            raise ValueError(f"there is no episode {episode}; they are 0-{len(self.seeds) - 1}")
        game = _native.game_of_task(self.schedule.game)  # The kept actions are the game's own.
        actions = np.frombuffer(self._actions[episode], np.uint8)
        if (players := _native.rows_of_match(game, {})) > 1:
            actions = actions.reshape(-1, players)
        options = {
            k: v for k, v in without_bots(self.schedule.options).items() if k not in SPACE_OPTIONS
        }
        return Replay.from_actions(game, self.seeds[episode], actions, **options)

    @cached_property
    def events(self) -> dict[str, NDArray[np.int64]]:
        return {name: np.array(totals, np.int64) for name, totals in self._review[0].items()}

    @cached_property
    def lost_lives(self) -> list[LostLife]:
        return [LostLife(*members) for members in self._review[1]]

    @cached_property
    def _review(self) -> tuple[dict[str, list[int]], list[Any]]:
        return _native.review(self.schedule, self.seeds, self._actions)

    @property
    def _actions(self) -> Sequence[bytes]:
        if len(self.kept) < len(self.seeds):
            raise ValueError(
                f"this needs the episodes' actions, which are kept for up to "
                f"{_native.MAX_KEPT_ACTIONS:,} steps in all; evaluate fewer episodes"
            )
        return self.kept
