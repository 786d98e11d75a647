"""An episode as its seed and actions."""

import dataclasses
import json
import os
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from gridcade import _native
from gridcade.agent import Agent
from gridcade.aliases import AgentLike, Array, PathLike
from gridcade.files import write_text
from gridcade.options import as_text
from gridcade.players import enter
from gridcade.registry import make_vec


def check_steps(steps: object) -> None:
    if steps is not None and not (isinstance(steps, int | np.integer) and steps >= 0):
        raise ValueError(f"steps is {steps!r}; it must be a whole number, not negative")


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
        made = json.loads(_native.replay_text(game, as_text(options), seed, actions))
        steps = tuple(int(action) for action in actions)
        return cls(made["game"], made["options"], made["seed"], steps, made["score"])

    @classmethod
    def play(
        cls,
        game: str | None,
        agent: AgentLike = "expert",
        seed: SupportsIndex = 0,
        steps: int | None = None,
        **options: Any,
    ) -> "Replay":
        """Plays one episode, or its first ``steps``, with any agent that `evaluate` takes.

        A seed from an evaluation gives that evaluation's episode.
        """
        check_steps(steps)
        game, text_options, player = enter(game, agent, options)
        settings: dict[str, Any] = {"max_episode_steps": _native.EVALUATION_STEP_LIMIT}
        envs = make_vec(game, 1, **(settings | text_options))
        obs, _ = envs.reset(seed=[seed])
        scripted = Agent(player, envs, seed) if isinstance(player, str) else None
        actions: list[int] = []
        ended = False
        while not ended and len(actions) != steps:
            if scripted is not None:
                action = scripted.act()
            else:
                assert callable(player)
                action = player(obs, np.array([not actions]))
            obs, _, terminated, truncated, _ = envs.step(action)
            actions.append(int(action[0]))
            ended = terminated[0] or truncated[0]
        return cls.from_actions(game, seed, actions, **_native.play_options(envs.options))

    @classmethod
    def load(cls, path: PathLike) -> "Replay":
        """Reads a ``.replay`` file, and verifies it by playing it."""
        game, options, seed, actions, score = _native.load_replay(os.fsencode(path))
        return cls(game, options, seed, tuple(actions), score)

    def save(self, path: PathLike) -> None:
        write_text(path, _native.replay_text(self.game, self.options, self.seed, self.actions))
