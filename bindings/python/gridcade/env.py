"""One game, as a Gymnasium environment."""

from typing import Any, SupportsIndex

import gymnasium as gym

from gridcade import _native
from gridcade._env.options import reset_options, value_of
from gridcade._env.seeding import note_seed, seed_to_play
from gridcade._env.usage import new_usage
from gridcade.aliases import Array, Games, Image, Info
from gridcade.base import RENDER_MODES, Base, from_spec


class Env(Base, gym.Env[Array, SupportsIndex]):
    """One game. `gridcade.make` and `gymnasium.make` create it; docs/python.md has the options."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self, game: str | None = None, /, *, render_mode: str | None = None, **options: Any
    ) -> None:
        if game is None:
            game, options = from_spec(options)
        for name in options.keys() - _native.single_options(dict.fromkeys(options, "")).keys():
            raise ValueError(f"{name} is an option of a batch; use make_vec")
        self._build(game, 1, render_mode, options)

    def _build(self, game: Games, num_envs: int, render_mode: str | None, options: Any) -> None:
        if isinstance(game, list | tuple) or "+" in str(game):
            raise TypeError(f"game is {game!r}; several games need a batch, so use make_vec")
        self._open(game, num_envs, render_mode, {**options, "autoreset_mode": "Disabled"})
        del self.options["autoreset_mode"]
        self.observation_space, self.action_space = self._spaces()
        self._usage = new_usage(self.games, self.options, self._native.step_count())
        self._note_built()

    def reset(
        self, *, seed: SupportsIndex | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        """Starts an episode.

        ``options`` may hold ``level_id``, which picks one of `levels`, and a value for any
        per-episode option.
        """
        picks = reset_options(options, ["level_id", *self._episode_options])
        played = seed_to_play(self, self._native.started()) if seed is None else seed
        result = self._native.reset_single(played, seed is None, picks)
        if seed is not None:
            note_seed(self, seed)
        if self._window:
            self._show([0])
        return result

    def step(self, action: SupportsIndex) -> tuple[Array, float, bool, bool, Info]:
        result = self._native.step_single(action)
        if self._window:
            self._show([0])
        return result

    def set_options(self, **options: Any) -> None:
        """Changes per-episode options, from the next game on."""
        self._set_options([(options, None)])

    # Through these three, `get_attr` and `set_attr` of Gymnasium's own batches reach the options.

    def has_wrapper_attr(self, name: str) -> bool:
        return name in self._episode_options or super().has_wrapper_attr(name)

    def get_wrapper_attr(self, name: str) -> Any:
        if name in self._episode_options:
            return value_of(self._options_by_slots()[0][0][name])
        return super().get_wrapper_attr(name)

    def set_wrapper_attr(self, name: str, value: Any, **how: Any) -> bool:
        if name in _native.option_table(self.game):
            self.set_options(**{name: value})
            return True
        return super().set_wrapper_attr(name, value, **how)

    def render(self) -> Any:
        """An RGB array or text, by `render_mode`. A window is drawn by `step`."""
        return self._draw(0) if self._draws() else None

    def render_frames(self) -> list[Image]:
        """The last step's smooth frames, and after the game's end also its last explosion."""
        return self._native.frames(0, False)

    def get_state(self) -> bytes:
        """A portable snapshot, which holds the level and the future's random draws too."""
        return self._native.save(0)[0]

    def set_state(self, data: bytes, *, seed: SupportsIndex | None = None) -> Array:
        """Restores a snapshot and returns its observation. A seed replaces its future draws."""
        self._native.load([data], 0, [seed])
        obs: Array = self._native.observe()[0]
        return obs

    def close(self) -> None:
        self._close()
