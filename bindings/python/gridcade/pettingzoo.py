"""Games of several players through PettingZoo's parallel interface. It needs ``[pettingzoo]``."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any, SupportsIndex

import gymnasium as gym
import numpy as np

from gridcade import _native
from gridcade._env.options import as_text, with_channels_last, without_bots
from gridcade._support.extras import require
from gridcade.aliases import Array, Info
from gridcade.catalogue.registry import make_vec
from gridcade.slot_attributes import info_of_slot
from gridcade.vector_env import VectorEnv

require("pettingzoo", "pettingzoo")

import pettingzoo  # noqa: E402

Step = tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]]


class ParallelEnv(pettingzoo.ParallelEnv):  # type: ignore[misc]
    """One match. Its agents are named by team and place, as in ``team1_0``."""

    def __init__(self, game: str, /, render_mode: str | None = None, **options: Any) -> None:
        if _native.rows_of_match(game, {}) == 1:
            raise ValueError(f"{game} has one player; use gridcade.make")
        for name in options.keys() - _native.single_options(dict.fromkeys(options, "")).keys():
            raise ValueError(f"{name} is an option of a batch; use gridcade.make_vec")
        rows = _native.rows_of_match(game, as_text(options))
        options = with_channels_last(options)  # SuperSuit's wrappers add to the last axis.
        #: The native batch, with a row for each agent. `gridcade.Agent` can play it.
        self.batch = batch = make_vec(
            game, rows, render_mode=render_mode, autoreset_mode="Disabled", **options
        )
        size = batch._about["team_size"]
        self.possible_agents = [f"team{row // size}_{row % size}" for row in range(rows)]
        self.agents: list[str] = []
        self.render_mode = render_mode
        self.metadata = {"name": f"gridcade_{batch.game}", "is_parallelizable": True} | {
            name: batch.metadata[name] for name in ("render_modes", "render_fps")
        }
        self.observation_spaces = self._for_each(batch.single_observation_space)
        self.action_spaces = self._for_each(batch.single_action_space)

    @property
    def np_random(self) -> np.random.Generator:
        """Wrappers draw from it, and `reset` seeds it. The game has a generator of its own."""
        return self.batch.np_random

    def observation_space(self, agent: str) -> gym.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gym.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: SupportsIndex | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Info]]:
        """``options`` is as for `gridcade.Env.reset`. PettingZoo has it ignore unknown ones."""
        known = ("level_id", *self.batch._episode_options)
        obs, info = self.batch.reset(
            seed=None if seed is None else [seed] * self.batch.num_envs,
            options={name: value for name, value in (options or {}).items() if name in known},
        )
        self.agents = list(self.possible_agents)
        return self._by_agent(obs), self._infos(info)

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Takes an action for every agent. All agents end together."""
        if not self.agents:
            raise gym.error.ResetNeeded("no match is in play; call reset() first")
        if actions.keys() != set(self.agents):
            raise ValueError(f"got actions for {list(actions)}; give one for each of {self.agents}")
        obs, *results, info = self.batch.step([actions[agent] for agent in self.agents])
        rewards, terminated, truncated = (self._by_agent(array.tolist()) for array in results)
        if any(terminated.values()) or any(truncated.values()):
            self.agents = []
        return self._by_agent(obs), rewards, terminated, truncated, self._infos(info)

    def state(self) -> Array:
        """Gives a central critic every player's planes, one player after another.

        No option hides them. Each player sees itself, so they show where everyone is. The channels
        are last if the observations' are.
        """
        planes = self._whole.set_state(self.batch.get_state(0) * self._whole.num_envs)
        return np.concatenate(planes, -1 if "channels_last" in self._whole.options else 0)

    @cached_property
    def state_space(self) -> gym.spaces.Box:
        players, *shape = self._whole.observation_space.shape or ()
        shape[-1 if "channels_last" in self._whole.options else 0] *= players
        return gym.spaces.Box(0, 1, shape, np.uint8)

    def render(self) -> Any:
        """Draws the match from the first agent's side."""
        drawn = self.batch.render(0)
        return drawn[0] if drawn else None

    def close(self) -> None:
        self.batch.close()

    @cached_property
    def _whole(self) -> VectorEnv:
        game, table = self.batch.game, _native.option_table(self.batch.game)
        options = without_bots(self.batch.options)
        played: dict[str, Any] = {k: v for k, v in options.items() if table[k]["scope"] == "play"}
        played["channels_last"] = "channels_last" in options
        return make_vec(game, _native.rows_of_match(game, {}), **played)

    def _for_each(self, space: gym.Space[Any]) -> dict[str, gym.Space[Any]]:
        """Copies, so that each can be seeded."""
        return {agent: copy.deepcopy(space) for agent in self.possible_agents}

    def _by_agent(self, rows: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, rows, strict=True))

    def _infos(self, info: Info) -> dict[str, Info]:
        return self._by_agent([info_of_slot(info, row) for row in range(self.batch.num_envs)])


def parallel_env(game: str, /, render_mode: str | None = None, **options: Any) -> ParallelEnv:
    """Takes the options of `gridcade.make`, but planes and images are channels-last by default.

    With ``opponent``, it has only one team's agents.
    """
    return ParallelEnv(game, render_mode, **options)
