"""Exports episodes as a Minari dataset. It needs the ``[minari]`` extra."""

import dataclasses
import os
import shutil
import warnings
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from gridcade import _native
from gridcade.agent import Agent
from gridcade.aliases import AgentLike, Array, Policy
from gridcade.evaluation import Schedule
from gridcade.extras import require
from gridcade.players import enter
from gridcade.registry import make, make_vec

require("minari", "minari")

from minari import MinariDataset, create_dataset_from_buffers  # noqa: E402
from minari.data_collector import EpisodeBuffer  # noqa: E402
from minari.dataset.minari_dataset import DATASET_ID_RE  # noqa: E402
from minari.storage import get_dataset_path  # noqa: E402

__all__ = ["export"]


def export(
    dataset_id: str,
    game: str,
    agent: AgentLike | Sequence[AgentLike] = "expert",
    episodes: int = 100,
    seed: SupportsIndex = 0,
    num_envs: int = 16,
    **options: Any,
) -> MinariDataset:
    """Plays the episodes that `gridcade.evaluate` would, and stores them under a new id.

    Several agents take equal shares of the episodes, in order. Each episode's metadata holds its
    ``seed`` and its ``agent``. ``num_envs`` episodes are in memory at a time.
    """
    agents = list(agent) if isinstance(agent, Sequence) and not isinstance(agent, str) else [agent]
    schedule, players = _plan(agents, Schedule(game, {}, episodes, seed, num_envs), options)
    seeds = [_native.episode_seed(seed, episode) for episode in range(episodes)]
    names = [player if isinstance(player, str) else "policy" for player in players]
    shares = np.array_split(np.arange(episodes), len(players))

    dataset = _create(dataset_id, schedule, ", ".join(names))
    try:
        for player, name, share in zip(players, names, shares, strict=True):
            for first in range(0, len(share), num_envs):
                numbers = share[first : first + num_envs].tolist()
                buffers = _play(schedule, player, [seeds[number] for number in numbers])
                dataset.update_dataset_from_buffer(buffers)
                dataset.storage.update_episode_metadata([{"agent": name}] * len(numbers), numbers)
    except BaseException:  # Part of a dataset would load as if it were whole.
        shutil.rmtree(get_dataset_path(dataset_id))
        raise
    return MinariDataset(dataset.storage)


def _plan(
    agents: Sequence[Any], asked: Schedule, options: dict[str, Any]
) -> tuple[Schedule, list[str | Policy]]:
    schedules, players = [], []
    for agent in agents:
        game, text_options, player = enter(asked.game, agent, options)
        schedule = dataclasses.replace(asked, game=game, options=text_options)
        game, resolved = _native.resolve(schedule, player if isinstance(player, str) else None)
        schedules.append(dataclasses.replace(asked, game=game, options=resolved))
        players.append(player)
    if not 1 <= len(players) <= asked.episodes:
        raise ValueError(
            f"got {len(players)} agents; give from 1 to {asked.episodes}, the episodes"
        )
    for other in schedules[1:]:
        if differing := dict(other.options.items() ^ schedules[0].options.items()):
            raise ValueError(
                f"the agents differ in {', '.join(sorted(differing))}; "
                "pass the checkpoint's options, so that all play with them"
            )
    return schedules[0], players


def _create(dataset_id: str, schedule: Schedule, agents: str) -> MinariDataset:
    match = DATASET_ID_RE.fullmatch(dataset_id)
    if not match or match["version"] is None:
        raise ValueError(f"dataset_id is {dataset_id!r}; it must be like 'pacman/expert-v0'")
    if os.path.lexists(path := get_dataset_path(dataset_id)):
        raise FileExistsError(f"{path} exists; choose another id, or use minari.delete_dataset")
    env = make(schedule.game, **{k: v for k, v in schedule.options.items() if k != "num_threads"})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`(author|author_email|code_permalink)` is set to None")
        return create_dataset_from_buffers(
            dataset_id,
            [],
            env=env,
            eval_env=env,
            algorithm_name=agents,
            description=f"Gridcade {_native.VERSION}: {schedule.game}, played by {agents}",
            jpeg_encoding=False,  # It would blur RGB observations.
        )


def _play(schedule: Schedule, player: str | Policy, seeds: list[int]) -> list[EpisodeBuffer]:
    """One episode in each slot. What a slot plays after its episode is dropped."""
    envs = make_vec(schedule.game, len(seeds), autoreset_mode="NextStep", **schedule.options)
    obs, _ = envs.reset(seed=seeds)
    policy = _scripted(player, envs, seeds) if isinstance(player, str) else player
    # Copies, since a row keeps its whole batch alive, and a policy may write to its input.
    observations = [[row.copy()] for row in obs]
    steps: list[tuple[Array, ...]] = []
    playing = np.ones(len(seeds), bool)
    while playing.any():
        actions = policy(obs, np.full(len(seeds), not steps))
        obs, rewards, terminated, truncated, _ = envs.step(actions)
        steps.append((np.asarray(actions).astype(np.int64), rewards, terminated, truncated))
        for slot in playing.nonzero()[0].tolist():
            observations[slot].append(obs[slot].copy())
        playing &= ~(terminated | truncated)
    envs.close()

    names = ("actions", "rewards", "terminations", "truncations")
    columns = dict(zip(names, map(np.stack, zip(*steps, strict=True)), strict=True))
    buffers = []
    for slot, seen in enumerate(observations):
        own: Any = {name: column[: len(seen) - 1, slot] for name, column in columns.items()}
        buffers.append(EpisodeBuffer(seed=seeds[slot], observations=seen, **own))
    return buffers


def _scripted(name: str, envs: Any, seeds: list[int]) -> Policy:
    agent = Agent(name, envs)
    for slot, seed in enumerate(seeds):
        agent._native.start_episode(slot, seed)
    return lambda obs, episode_start: agent.act()
