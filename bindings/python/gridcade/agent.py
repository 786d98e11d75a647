"""The scripted C++ agents."""

from typing import Any, SupportsIndex

from gridcade import _native
from gridcade.env import Env
from gridcade.vector_env import VectorEnv


class Agent:
    """A scripted agent that reads an environment's state, through any wrappers.

    ``name`` is ``random``, ``noop``, ``constant:ACTION``, ``cycle:A,B,...``,
    ``expert[:epsilon=P]`` or ``planner[:budget=N]``. The last two also take their setting as a
    keyword. A batch is played on the batch's threads.
    """

    def __init__(
        self, name: str, env: Any, seed: SupportsIndex | None = None, **settings: float
    ) -> None:
        inner = getattr(env, "unwrapped", env)
        inner = getattr(inner, "batch", inner)  # The VecEnv of gridcade.sb3 holds a batch.
        if not isinstance(inner, Env | VectorEnv):
            raise TypeError(f"an Agent needs a Gridcade Env or VectorEnv, not {env!r}")
        if not isinstance(name, str):
            raise TypeError(f"the agent's name is {name!r}; it must be text, such as 'expert'")
        self.name = name + "".join(f":{key}={value}" for key, value in settings.items())
        self._single = isinstance(inner, Env)
        self._native = _native.Agent(self.name, inner._native, seed)

    def act(self) -> Any:
        """The next action: an int for one environment, an int64 array for a batch."""
        actions = self._native.act()
        return int(actions[0]) if self._single else actions
