"""Exports episodes as a Minari dataset. It needs the ``[minari]`` extra."""

import dataclasses
import os
import shutil
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import numpy as np

from gridcade import _native
from gridcade._env.options import FORMAT_OPTIONS, first_difference
from gridcade._support.extras import require
from gridcade.aliases import AgentLike
from gridcade.catalogue.registry import make
from gridcade.env import Env
from gridcade.players.choosing import Playing, name_of, plan
from gridcade.schedule import Schedule

require("minari", "minari")

from minari import MinariDataset, create_dataset_from_buffers  # noqa: E402
from minari.data_collector import EpisodeBuffer  # noqa: E402
from minari.dataset.minari_dataset import DATASET_ID_RE  # noqa: E402
from minari.storage import get_dataset_path  # noqa: E402

__all__ = ["export"]

_REFERENCE_EPISODES = 100
_REFERENCE_PART = 10  # This many episodes are in memory at a time.


def export(
    dataset_id: str,
    game: str,
    agent: AgentLike | Sequence[AgentLike] | None = None,
    episodes: int = 100,
    seed: SupportsIndex = 0,
    num_envs: int = 16,
    **options: Any,
) -> MinariDataset:
    """Plays the episodes that `gridcade.evaluate` would, and stores them under a new id.

    The expert plays by default. Several agents take equal shares of the episodes, in order.
    Each episode's metadata holds its ``seed`` and its ``agent``. ``num_envs`` episodes are in
    memory at a time. A checkpoint sees its own format of observation, whichever is stored.
    """
    agents: Sequence[Any] = (
        agent if isinstance(agent, Sequence) and not isinstance(agent, str) else [agent]
    )
    plans = [_plan(game, one, options, episodes, seed, num_envs) for one in agents]
    schedule = _common_schedule([_in_format(own, options) for own, _ in plans])
    if _native.rows_of_match(schedule.game, schedule.options) > 1:
        raise ValueError("a dataset has one player's steps; name agents as teammate and opponent")
    players = [player for _, player in plans]
    shares = np.array_split(np.arange(schedule.episodes), len(players))
    at_once = schedule.num_envs or schedule.episodes

    stored: dict[str, Any] = _native.single_options(schedule.options)
    env = make(schedule.game, **stored)
    dataset = _create(dataset_id, env, ", ".join(map(name_of, players)))
    try:
        for (own, player), share in zip(plans, shares, strict=True):
            for first in range(0, len(share), at_once):
                numbers = share[first : first + at_once].tolist()
                part = dataclasses.replace(own, first_episode=numbers[0], episodes=len(numbers))
                dataset.update_dataset_from_buffer(_play(part, player, env))
                metadata = [{"agent": name_of(player)}] * len(numbers)
                dataset.storage.update_episode_metadata(metadata, numbers)
        dataset.storage.update_metadata(_reference_scores(schedule))
    except BaseException:  # Part of a dataset would load as if it were whole.
        shutil.rmtree(get_dataset_path(dataset_id))
        raise
    return MinariDataset(dataset.storage)


def _plan(
    game: str, agent: AgentLike | None, options: Mapping[str, Any], *how: Any
) -> tuple[Schedule, Playing]:
    """An agent that brings a format of observation keeps it."""
    own = plan(game, agent, _without_format(options), *how)
    return own if own[0].options.keys() & FORMAT_OPTIONS else plan(game, agent, options, *how)


def _without_format(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in FORMAT_OPTIONS}


def _in_format(schedule: Schedule, options: Mapping[str, Any]) -> Schedule:
    """Keeps the episodes, and takes the format that the options name, if they name one."""
    if not (form := {name: options[name] for name in FORMAT_OPTIONS if name in options}):
        return schedule
    both = _without_format(schedule.options) | form
    return dataclasses.replace(schedule, options=plan(schedule.game, "noop", both)[0].options)


def _reference_scores(schedule: Schedule) -> dict[str, float]:
    """The mean returns of `random` and `expert`, if the game has one and it does better."""
    if not _native.has_expert(schedule.game):
        return {}
    small = _in_format(schedule, {"obs": "packed"})

    def mean_return(agent: str) -> float:
        """A return is not the score where the option ``reward`` is given."""
        parts = (
            dataclasses.replace(small, seed=0, first_episode=first, episodes=_REFERENCE_PART)
            for first in range(0, _REFERENCE_EPISODES, _REFERENCE_PART)
        )
        played = (episode for part in parts for episode in _native.trajectories(part, agent))
        return float(np.mean([episode["rewards"].sum(dtype=float) for episode in played]))

    low, high = mean_return("random"), mean_return("expert")
    return {"ref_min_score": low, "ref_max_score": high} if high > low else {}


def _common_schedule(schedules: list[Schedule]) -> Schedule:
    if not schedules or len(schedules) > schedules[0].episodes:
        raise ValueError(
            f"got {len(schedules)} agents; give from 1 to as many as there are episodes"
        )
    first = schedules[0]
    for other in schedules[1:]:
        if difference := first_difference(first.game, first.options, other.options):
            raise ValueError(
                f"the agents differ in {difference[0]}; "
                f"give {difference[0]}, so that it holds for all"
            )
    return first


def _create(dataset_id: str, env: Env, agents: str) -> MinariDataset:
    match = DATASET_ID_RE.fullmatch(dataset_id)
    if not match or match["version"] is None:
        raise ValueError(f"dataset_id is {dataset_id!r}; it must be like 'pacman/expert-v0'")
    if os.path.lexists(path := get_dataset_path(dataset_id)):
        raise FileExistsError(f"{path} exists; choose another id, or use minari.delete_dataset")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`(author|author_email|code_permalink)` is set to None")
        return create_dataset_from_buffers(
            dataset_id,
            [],
            env=env,
            eval_env=env,
            algorithm_name=agents,
            description=f"Gridcade {_native.VERSION}: {env.game}, played by {agents}",
            jpeg_encoding=False,  # It would blur RGB observations.
        )


def _play(schedule: Schedule, player: Playing, env: Env) -> list[EpisodeBuffer]:
    buffers = []
    space: Any = env.observation_space
    for episode in _native.trajectories(schedule, player):
        if first_difference(env.game, schedule.options, env.options):  # It saw another format.
            first = env.reset(seed=episode["seed"])[0]
            obs = np.stack([first, *(env.step(action)[0] for action in episode["actions"])])
        else:
            obs = episode["observations"].view(space.dtype).reshape(-1, *space.shape)
        is_last = np.arange(len(episode["actions"])) == len(episode["actions"]) - 1
        columns: Any = {
            "observations": obs,
            "actions": episode["actions"],
            "rewards": episode["rewards"],
            "terminations": is_last & episode["terminated"],
            "truncations": is_last & episode["truncated"],
        }
        buffers.append(EpisodeBuffer(seed=episode["seed"], **columns))
    return buffers
