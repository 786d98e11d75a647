"""Lets a batch's slots answer for attributes and methods, as separate environments would."""

import difflib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridcade import _native
from gridcade._env.options import as_text, episode_defaults, value_of
from gridcade._env.seeding import seed_of_each
from gridcade.aliases import Info
from gridcade.base import Base

_BY_INDICES = ("get_state", "render", "render_frames")
_SHARED = ("get_action_meanings", "get_keys_to_action")
_INFO_KEYS = ("score", "stage", "level_id", "start_lives")


def info_of_slot(info: Info, slot: int) -> Info:
    """Takes a batch's info, and leaves out its masks and final entries."""
    return {
        key: info_of_slot(column, slot) if key == "events" else column.item(slot)
        for key, column in info.items()
        if not key.startswith(("_", "final_"))
    }


def attribute_of(envs: Base, name: str, slots: Sequence[int]) -> list[Any]:
    """A per-episode option is as the slot's next game will draw it, or None."""
    if name in envs._episode_options:
        values: dict[int, Any] = {}
        for texts, alike in envs._options_by_slots():
            values |= dict.fromkeys(alike, value_of(texts.get(name, "none")))
        return [values[slot] for slot in slots]
    if name == "game":
        return [envs.games[slot % len(envs.games)] for slot in slots]
    if name == "rules":
        return [envs._native.rules([slot]) for slot in slots]
    if name == "np_random_seed":
        seeds = seed_of_each(envs, getattr(envs, name))
        return [seeds[slot] for slot in slots]
    if name in ("observation_space", "action_space"):
        name = f"single_{name}"
    return [getattr(envs, name)] * len(slots)


def set_attribute(envs: Base, name: str, values: Mapping[int, Any]) -> None:
    """Takes a value by slot. It refuses names that the game would not heed."""
    if name in envs._episode_options:
        alike = defaultdict(list)
        has_it = [name in episode_defaults(game) for game in envs.games]
        for slot, value in values.items():
            if value is None and not has_it[slot % len(has_it)]:
                continue
            is_one_level = name == "levels" and hasattr(value, "__index__") and not np.ndim(value)
            alike[as_text({name: [int(value)] if is_one_level else value})[name]].append(slot)
        envs._set_options([({name: text}, slots) for text, slots in alike.items()])
        return
    options = {option for game in _native.games() for option in _native.option_table(game)}
    if difflib.get_close_matches(name, options, cutoff=0.85):  # A slip must not pass for a note.
        raise AttributeError(
            f"{name} is not an option that {envs.game} can change; those are: "
            f"{', '.join(envs._episode_options)}"
        )
    if name in _INFO_KEYS or name in envs._built or hasattr(type(envs), name):
        raise AttributeError(f"{name} is read-only: setting it would not change the game")
    if len(values) < envs._about["num_envs"] or any(
        value is not values[0] for value in values.values()
    ):
        raise ValueError(f"the slots share their attributes; give {name} one value for all of them")
    setattr(envs, name, values[0])


def call_method(
    envs: Base, name: str, slots: Sequence[int], /, *args: Any, **kwargs: Any
) -> list[Any]:
    if name in _SHARED:
        return [getattr(envs, name)(*args, **kwargs)] * len(slots)
    if name not in (*_BY_INDICES, "set_options"):
        methods = ", ".join((*_BY_INDICES, *_SHARED, "set_options"))
        raise AttributeError(f"a slot has no method {name!r}; its methods are: {methods}")
    return list(getattr(envs, name)(slots, *args, **kwargs) or [None] * len(slots))
