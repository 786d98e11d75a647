"""`Environment`, which stands in for MinAtar's class of that name."""

from typing import Any, SupportsIndex

import numpy as np

from gridcade import _native
from gridcade._env.window import Window
from gridcade.aliases import Array, Image
from gridcade.env import Env
from gridcade.minatar.names import id_of


class Environment:
    """One game, ready to play. Observations are bool arrays of (row, column, channel)."""

    #: Whether it has been shown, and whether `close_display` was called since.
    visualized = closed = False

    def __init__(
        self, env_name: str, sticky_action_prob: float = 0.1, difficulty_ramping: bool = True
    ) -> None:
        self.env_name, self._ramps = env_name, difficulty_ramping
        self._env, self._sticky = self._game_with(sticky_action_prob), sticky_action_prob
        self.n_channels = len(self._env.channels)
        self._window: Window | None = None
        self._obs, self._ended = self._env.reset()[0], False

    def _game_with(self, sticky_actions: float) -> Env:
        options = {"sticky_actions": sticky_actions, "difficulty_ramping": self._ramps}
        return Env(id_of(self.env_name), render_mode="rgb_array", channels_last=True, **options)

    @property
    def sticky_action_prob(self) -> float:
        """A new value holds from the next step on."""
        return self._sticky

    @sticky_action_prob.setter
    def sticky_action_prob(self, probability: float) -> None:
        env = self._game_with(probability)
        env.set_state(self._env.get_state())
        self._env, self._sticky = env, probability

    def __getstate__(self) -> dict[str, Any]:
        """A copy has no window."""
        return {**vars(self), "_window": None}

    def act(self, a: Any) -> tuple[int, bool]:
        """Returns the reward, and whether the game has ended. An ended game stands still."""
        if self._ended:
            return 0, True
        # MinAtar's own examples pass a tensor of shape (1, 1).
        action = a.item() if hasattr(a, "item") else a
        self._obs, reward, self._ended, _, _ = self._env.step(action)
        return int(reward), self._ended

    def state(self) -> Array:
        return self._obs.astype(np.bool_)

    def reset(self) -> None:
        self._obs, self._ended = self._env.reset()[0], False

    def seed(self, seed: SupportsIndex | None = None) -> None:
        """Fixes every random number from here on, but doesn't reset. None does nothing."""
        if seed is not None:
            self._env.set_state(self._env.get_state(), seed=seed)

    def state_shape(self) -> list[int]:
        return list(self._obs.shape)

    def num_actions(self) -> int:
        return len(self._env.action_names)

    def minimal_action_set(self) -> list[int]:
        """The actions that do something in this game."""
        minimal = _native.Environment(self._env.game, 1, {"minimal_actions": "true"})
        return [self._env.action_names.index(name) for name in minimal.describe()["action_names"]]

    def game_name(self) -> str:
        return self.env_name

    def picture(self) -> Image:
        """The game as an RGB array."""
        frame: Image = self._env.render()
        return frame

    def display_state(self, time: float = 50) -> None:
        """Shows the game in a window for so many milliseconds. It needs the extra ``[play]``."""
        self.visualized, self.closed = True, False
        self._window = self._window or Window(self._env.game)
        self._window.show(self.picture(), 1000 / max(time, 1))
        if not self._window.closed:
            self._window.key_changes()

    def close_display(self) -> None:
        if self._window is not None:
            self._window.close()
        self._window, self.closed = None, True
