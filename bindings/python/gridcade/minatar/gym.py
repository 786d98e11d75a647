"""MinAtar's Gymnasium ids, with its spaces, and our batch behind `gymnasium.make_vec`."""

from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space

from gridcade.aliases import Array, Info
from gridcade.minatar.environment import Environment
from gridcade.minatar.names import id_of, titles
from gridcade.vector_env import VectorEnv

_DISPLAY_MILLISECONDS = 50


def _bool_box(shape: Any) -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(0, 1, tuple(shape), np.bool_)  # type: ignore[arg-type]


class BaseEnv(gymnasium.Env[Array, Any]):
    """One game. ``game`` becomes its `Environment`, which gets the other keywords."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["human", "array", "rgb_array"],
        "render_fps": 1000 // _DISPLAY_MILLISECONDS,
    }

    def __init__(
        self,
        game: str,
        render_mode: str | None = None,
        display_time: float = _DISPLAY_MILLISECONDS,
        use_minimal_action_set: bool = False,
        **kwargs: Any,
    ) -> None:
        if render_mode not in (None, *(modes := self.metadata["render_modes"])):
            raise ValueError(
                f"render_mode is {render_mode!r}; it must be one of: {', '.join(modes)}"
            )
        self.game = Environment(game, **kwargs)
        self.render_mode, self.display_time = render_mode, display_time
        every_action = list(range(self.game.num_actions()))
        self.action_set = self.game.minimal_action_set() if use_minimal_action_set else every_action
        if use_minimal_action_set:  # A training run learns its policy's actions from this note.
            self.game._env._usage.options["minimal_actions"] = "true"
        self.action_space = gymnasium.spaces.Discrete(len(self.action_set))
        self.observation_space = _bool_box(self.game.state_shape())

    def seed(self, seed: SupportsIndex | None = None) -> None:
        self.game.seed(seed)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        self.game.seed(seed)
        super().reset(seed=seed if seed is None else int(seed))
        self.game.reset()
        return self._shown(), {}

    def step(self, action: Any) -> tuple[Array, int, bool, bool, Info]:
        if not 0 <= action < len(self.action_set):
            raise ValueError(f"action is {action}; it must be from 0 to {len(self.action_set) - 1}")
        reward, ended = self.game.act(self.action_set[action])
        return self._shown(), reward, ended, False, {}

    def render(self) -> Any:
        if self.render_mode == "human":
            return self.game.display_state(self.display_time)
        if self.render_mode is None:
            gymnasium.logger.warn("render() draws nothing without a render_mode")
            return None
        return self.game.state() if self.render_mode == "array" else self.game.picture()

    def close(self) -> None:
        self.game.close_display()

    def _shown(self) -> Array:
        if self.render_mode == "human":
            self.render()
        return self.game.state()


class Batch(gymnasium.vector.VectorWrapper):
    """Our batch, giving what Gymnasium's own would make of several `BaseEnv`."""

    env: VectorEnv

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        use_minimal_action_set: bool = False,
        sticky_action_prob: float = 0.1,
        difficulty_ramping: bool = True,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
        num_threads: int | None = None,
    ) -> None:
        super().__init__(
            VectorEnv(
                id_of(game),
                num_envs,
                render_mode=render_mode,
                channels_last=True,
                minimal_actions=use_minimal_action_set,
                sticky_actions=sticky_action_prob,
                difficulty_ramping=difficulty_ramping,
                max_episode_steps=max_episode_steps,
                num_threads=num_threads,
            )
        )
        self.single_observation_space = _bool_box(self.env.single_observation_space.shape)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        single = BaseEnv(game, use_minimal_action_set=use_minimal_action_set)
        self.single_action_set = single.action_set

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Array, Info]:
        return self.env.reset(seed=seed, options=options)[0].view(np.bool_), {}

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        obs, reward, terminated, truncated, _ = self.env.step(actions)
        return obs.view(np.bool_), reward.astype(np.float64), terminated, truncated, {}

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """A slot has the spaces and ``action_set`` of a `BaseEnv`, and our batch's attributes."""
        if name in ("observation_space", "action_space", "action_set"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        return self.env.call(name, *args, **kwargs)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        if name in ("action_set", "sticky_action_prob", "use_minimal_action_set"):
            raise AttributeError(f"{name} is fixed once a batch is made")
        self.env.set_attr(name, values)


def register_envs() -> None:
    """Adds ``MinAtar/Breakout-v0`` (six actions), ``-v1`` (the minimal set), and the rest."""
    entry_point = f"{__name__}:BaseEnv"
    for name, title in titles().items():
        for version in (0, 1):
            env_id = f"MinAtar/{title}-v{version}"
            if getattr(gymnasium.registry.get(env_id), "entry_point", None) == entry_point:
                continue
            gymnasium.register(
                env_id,
                entry_point=entry_point,
                vector_entry_point=f"{__name__}:Batch",
                kwargs={"game": name, "use_minimal_action_set": version == 1},
            )
