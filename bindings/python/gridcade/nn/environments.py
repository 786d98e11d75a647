"""Finds the Gridcade environment inside any wrappers, and works out what a network reads there."""

from typing import Any, NamedTuple

import gymnasium as gym

from gridcade import _native
from gridcade._env.options import without_bots
from gridcade.base import Base
from gridcade.minatar.environment import Environment
from gridcade.minatar.gym import BaseEnv
from gridcade.nn.reading import Form, Reading

_OBSERVATION_WRAPPERS = gym.ObservationWrapper, gym.vector.VectorObservationWrapper
_ACTION_WRAPPERS = gym.ActionWrapper, gym.vector.VectorActionWrapper


class Task(NamedTuple):
    """What a saved network plays."""

    env_id: str
    options: dict[str, str]
    actions: int


def reading_of(envs: Any) -> tuple[Reading, Task | None]:
    """There is no task if a wrapper changes the observation or the actions."""
    chain = [envs]
    while not isinstance(chain[-1], Base):
        if (inner := _inside(chain[-1])) is None:
            raise TypeError(f"a Network needs a Gridcade environment or batch, not {envs!r}")
        chain.append(inner)
    env = chain[-1]
    reading = Reading.of(env.options, env._about["shape"], env.obs_width, env.num_features)
    space = getattr(envs, "single_observation_space", getattr(envs, "observation_space", None))
    space = space(envs.possible_agents[0]) if callable(space) else space  # PettingZoo's way.
    shape = reading.shape if space is None else tuple(space.shape or ())
    if shape != reading.shape or _has(chain, _OBSERVATION_WRAPPERS):
        return _wrapped(reading, shape), None
    if _has(chain, _ACTION_WRAPPERS):
        return reading, None
    options = {"obs": "planes"} | without_bots(_native.single_options(env.options))
    actions = len(env.action_names)
    for one in chain:
        if isinstance(one, BaseEnv) and len(one.action_set) < actions:
            options["minimal_actions"], actions = "true", len(one.action_set)
    return reading, Task("+".join(map(_native.game_id, env.games)), options, actions)


def _inside(env: Any) -> Any:
    if isinstance(env, BaseEnv | Environment):
        return env.game if isinstance(env, BaseEnv) else env._env
    for name in ("env", "venv", "batch"):  # Gymnasium's wrappers, Stable-Baselines3's, and ours.
        if name in getattr(env, "__dict__", ()):
            return vars(env)[name]
    if getattr(env, "envs", None):
        return env.envs[0]
    if getattr(env, "env_fns", None):  # Its environments are in other processes.
        return env.env_fns[0]()
    return env.get_attr("unwrapped")[0] if hasattr(env, "get_attr") else None


def _has(chain: list[Any], wrappers: tuple[type, ...]) -> bool:
    """Stable-Baselines3 must be asked about the wrappers in its other processes."""
    asked = [one for one in chain if hasattr(one, "env_is_wrapped")]
    return any(isinstance(one, wrappers) for one in chain) or any(
        one.env_is_wrapped(wrapper, 0)[0] for one in asked for wrapper in wrappers
    )


def _wrapped(reading: Reading, shape: tuple[int, ...]) -> Reading:
    """A wrapper may stack the planes, or move their axis."""
    if reading.form in (Form.PACKED, Form.SPARSE):
        if shape == reading.shape:
            return reading
    elif len(shape) >= 3:
        field = reading.planes[1:]
        is_first, is_last = shape[-2:] == field, shape[:-1] == field
        if is_first != is_last:
            return Reading.of_planes(shape, is_last)
    raise ValueError(
        f"a wrapper has changed the observation, and its shape {shape} doesn't show where the "
        "planes are; make the network from an environment whose options give that observation"
    )
