"""Keeps Gymnasium's ``np_random_seed`` true: a reset with it plays the same episodes again."""

import operator
import secrets
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from gymnasium.utils import seeding

#: Gymnasium's ``np_random_seed`` once the caller has assigned ``np_random``.
_ASSIGNED = -1


def seed_to_play(env: Any, started: bool) -> int | None:
    """The seed for a reset that is given none. None continues the game's own stream."""
    if env._np_random_seed == _ASSIGNED:
        return int(env.np_random.integers(2**63))
    return None if started else env.np_random_seed


def note_seed(env: Any, seed: SupportsIndex) -> None:
    env._np_random, env._np_random_seed = seeding.np_random(_as_int(seed))


def batch_seeds(envs: Any, seeds: Any, started: bool) -> Any:
    """Gives plain Python values, with no gaps at the first reset. None if no slot has a seed."""
    seeds = seeds.tolist() if hasattr(seeds, "tolist") else seeds
    if not isinstance(seeds, Sequence) or isinstance(seeds, str | bytes):
        return seeds
    if len(seeds) == envs.num_envs and all(seed is None for seed in seeds):
        return None
    return seeds if started else [secrets.randbits(64) if seed is None else seed for seed in seeds]


def note_batch_seeds(envs: Any, seeds: Any, mask: Any) -> None:
    """Where no one integer stands for all slots, it notes a tuple, as ``SyncVectorEnv`` does."""
    picked = np.ones(envs.num_envs, bool) if mask is None else np.asarray(mask)
    if isinstance(seeds, SupportsIndex) and picked.all():
        note_seed(envs, seeds)
        return
    old, new = (seed_of_each(envs, given) for given in (envs._np_random_seed, seeds))
    for slot in picked.nonzero()[0].tolist():
        if new[slot] is not None:
            old[slot] = _as_int(new[slot])
    envs._np_random_seed = tuple(old)
    envs._np_random = np.random.default_rng([seed for seed in old if seed is not None])


def seed_of_each(envs: Any, seeds: Any) -> list[Any]:
    """Each slot's own seed, or None where it is unknown."""
    if seeds is None or seeds == _ASSIGNED:
        return [None] * int(envs.num_envs)
    if isinstance(seeds, SupportsIndex):
        return list(envs._native.slot_seeds(seeds))
    return list(seeds)


def _as_int(number: Any) -> int:
    return operator.index(number.item() if hasattr(number, "item") else number)
