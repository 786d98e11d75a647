"""A native batch, as a Gymnasium vector environment."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, SupportsIndex

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from gridcade._env.options import reset_options
from gridcade._env.seeding import batch_seeds, note_batch_seeds, seed_to_play
from gridcade._env.usage import new_usage
from gridcade.aliases import Array, Games, Image, Indices, Info, Seeds
from gridcade.base import RENDER_MODES, Base, from_spec
from gridcade.slot_attributes import attribute_of, call_method, set_attribute

_SLOTS_IN_WINDOW = 4


class VectorEnv(Base, gym.vector.VectorEnv[Array, Any, Array]):
    """A batch. `gridcade.make_vec` and `gymnasium.make_vec` create it."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        game: Games | None = None,
        /,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if game is None:
            game, options = from_spec(options)
        self._build(game, num_envs, render_mode, options)

    def _build(self, game: Games, num_envs: int, render_mode: str | None, options: Any) -> None:
        self._open(game, num_envs, render_mode, options)
        self.num_envs = self._about["num_envs"]
        #: The slots of one match, which lie side by side. It is 1 in a game of one player.
        self.rows: int = self._about["rows"]
        #: How many threads share a step.
        self.num_threads = self._about["num_threads"]
        self.autoreset_mode = AutoresetMode(self.options.get("autoreset_mode", "NextStep"))
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.single_observation_space, self.single_action_space = self._spaces()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._shown = range(0, self.num_envs, self.rows)[:_SLOTS_IN_WINDOW]
        self._usage = new_usage(self.games, self.options, self._native.step_count())
        self._note_built()

    @cached_property
    def observation_space(self) -> gym.Space[Any]:  # type: ignore[override]
        """It is made on first use, since its bounds take four times the observations' memory."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        """Starts episodes.

        With a list of seeds, slot ``i`` plays as a single environment seeded ``seed[i]``. One
        integer gives every slot a stream of its own. ``options`` may hold ``reset_mask``, which
        picks the slots. It may also hold ``level_id``, which picks one of `levels`, and any
        per-episode option, each with one value for all slots or one for each.
        """
        picks = reset_options(options, ["reset_mask", "level_id", *self._episode_options])
        mask, started = picks.pop("reset_mask", None), self._native.started()
        seeds = batch_seeds(self, seed, started)
        played = seed_to_play(self, started) if seeds is None else seeds
        result = self._native.reset(played, seeds is None, mask, picks)
        if seeds is not None:
            note_batch_seeds(self, seeds, mask)
        if self._window:
            self._show(self._shown)
        return result

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        """Takes a list, an integer array or a CPU tensor. No later call changes the result."""
        result = self._native.step(actions)
        if self._window:
            self._show(self._shown)
        return result

    def step_into(
        self,
        actions: Any,
        obs: Any,
        reward: Any,
        terminated: Any,
        truncated: Any,
        final_obs: Any = None,
    ) -> Info:
        """Steps, writing into contiguous arrays or CPU tensors of the caller's.

        ``reward`` is float32 and the flags are bool. Same-step mode needs ``final_obs``, and
        writes its rows only for the episodes that end.
        """
        info = self._native.step_into(actions, obs, reward, terminated, truncated, final_obs)
        if self._window:
            self._show(self._shown)
        return info

    def set_options(self, indices: Indices | None = None, **options: Any) -> None:
        """Changes per-episode options, for all slots or some, from their next games on."""
        self._set_options([(options, indices)])

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Sets a per-episode option. A list, tuple or array has one entry a slot."""
        if not isinstance(values, list | tuple) and getattr(values, "ndim", 0) == 0:
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(f"{name} has {len(values)} entries for {self.num_envs} slots")
        set_attribute(self, name, dict(enumerate(values)))

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each slot's attribute, or the result of its method."""
        slots = range(self.num_envs)
        if callable(getattr(type(self), name, None)):
            return tuple(call_method(self, name, slots, *args, **kwargs))
        return tuple(attribute_of(self, name, slots))

    def observe(self) -> Array:
        """The present observations, as after `copy_state`."""
        return self._native.observe()

    def current_info(self) -> Info:
        """The present score, lives and stage of every slot, as after `set_state`."""
        return self._native.current_info()

    def render(self, indices: Indices | None = None) -> tuple[Any, ...] | None:
        """An RGB array or text for each slot, or for those in ``indices``."""
        return tuple(map(self._draw, self._each(indices))) if self._draws() else None

    def render_frames(self, indices: Indices | None = None) -> tuple[list[Image], ...]:
        """The last step's smooth frames for each slot, or for those in ``indices``."""
        return tuple(self._native.frames(slot, False) for slot in self._each(indices))

    def get_state(self, indices: Indices | None = None) -> list[bytes]:
        return self._native.save(indices)

    def set_state(
        self, states: Sequence[bytes], indices: Indices | None = None, *, seeds: Seeds = None
    ) -> Array:
        """Restores snapshots and returns every slot's observation. Seeds replace future draws."""
        self._native.load(states, indices, seeds)
        return self.observe()

    def copy_state(self, source: Indices, target: Indices, *, seeds: Seeds) -> None:
        """Clones slots: one to many, or pairwise. Every source is read before any is written.

        ``seeds=None`` makes exact clones, which know the future's random draws.
        """
        self._native.copy(source, target, seeds)

    def close_extras(self, **kwargs: Any) -> None:
        self._close()

    def _each(self, indices: Indices | None) -> Sequence[SupportsIndex]:
        return range(self.num_envs) if indices is None else np.ravel(np.asarray(indices)).tolist()
