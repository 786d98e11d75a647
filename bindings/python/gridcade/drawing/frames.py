"""The frames of a replay, as indices into one palette."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from gridcade import _native
from gridcade.agent import Agent
from gridcade.aliases import Image, PathLike
from gridcade.catalogue.registry import make_vec
from gridcade.drawing.panels import PlanesPanel, PolicyPanel, side_by_side


class _Replay(Protocol):
    @property
    def game(self) -> str: ...
    @property
    def options(self) -> dict[str, str]: ...
    @property
    def seed(self) -> int: ...
    @property
    def actions(self) -> tuple[Any, ...]: ...


class ReplayFrames:
    def __init__(
        self, replay: _Replay, show_obs: bool = False, policy: PathLike | None = None, **sight: Any
    ) -> None:
        """``policy`` is the agent whose outputs are drawn."""
        self._replay = replay
        options: dict[str, Any] = {**replay.options, **sight, "autoreset_mode": "Disabled"}
        self._env = env = make_vec(replay.game, _native.rows_of_match(replay.game, {}), **options)
        self.palette = env._native.palette()
        self.steps_per_second: float = env.metadata["render_fps"]
        self.frames_per_second = self.steps_per_second * env.frames_per_step
        self._planes = PlanesPanel(env.channels, self.palette) if show_obs else None
        self._agent = None if policy is None else Agent(policy, env)

    def frames(self, first_step: int = 0, last_step: int | None = None) -> Iterator[Image]:
        """Draws as it goes, so memory does not grow with the episode."""
        env, actions = self._env, self._replay.actions[:last_step]
        outputs = PolicyPanel(env.action_names, self.palette)
        obs, _ = env.reset(seed=[self._replay.seed] * env.num_envs)
        for step in range(len(actions) + 1):
            if step > 0:
                obs = env.step(np.ravel(actions[step - 1]))[0]
            if self._agent:
                outputs.add(self._agent.outputs())
            if step < first_step:
                continue
            frames = env._native.frames(0, True)
            panels = [outputs.draw()] if self._agent else []
            if self._planes:
                panels.append(self._planes.draw(obs[0], height=len(frames[0])))
            for panel in panels:
                frames = [side_by_side(frame, panel, self.palette) for frame in frames]
            yield from frames
