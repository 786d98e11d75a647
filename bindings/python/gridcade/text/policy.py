"""``obs="text"``: a policy that gets strings in the place of arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gridcade.aliases import Policy


class Texts(list[str]):
    """What a policy gets with ``obs="text"``: a list with each slot's text.

    A slot that has no episode left has an empty string, and its action is ignored.
    """

    #: The game's rules and settings, in words.
    rules: str
    action_names: tuple[str, ...]
    #: Each slot has its episode's seed, its row in a match, and its steps so far.
    places: Sequence[tuple[int, int, int]]
    #: A policy may count here the replies that it played by, and those that named no action.
    replies: int = 0
    unreadable: int = 0


class TextPolicy:
    """Plays one evaluation. The native runner knows this class, and calls `play`."""

    def __init__(self, policy: Policy) -> None:
        self._policy: Any = policy
        self.replies = self.unreadable = 0

    def play(self, slots: list[tuple[str, int, int, int]], rules: str, names: list[str]) -> Any:
        texts = Texts(text for text, *_ in slots)
        texts.rules, texts.action_names = rules, tuple(names)
        texts.places = [(seed, row, step) for _, seed, row, step in slots]
        actions = self._policy(texts, np.array([step == 0 for *_, step in slots]))
        self.replies += texts.replies
        self.unreadable += texts.unreadable
        return actions
