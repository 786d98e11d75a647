"""The checkpoints that play an environment's other seats, which may later be overwritten."""

import functools
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from gridcade import _native
from gridcade._env.options import BOT_OPTIONS
from gridcade.aliases import PathLike

#: Each option has the agent's name before its path, the file's content, and the name after it.
KeptBots: TypeAlias = dict[str, tuple[str, bytes, str]]


def split_epsilon(agent: PathLike) -> tuple[str, str]:
    """An agent's name without ``:epsilon=P``, and that part, which may be empty."""
    rest, epsilon = _native.split_epsilon(os.fsencode(agent))
    return os.fsdecode(rest), os.fsdecode(epsilon)


def checkpoint_in(agent: str) -> tuple[str, Path, str] | None:
    """The file that an agent's name holds, if any, with the text before and after its path."""
    name, after = split_epsilon(agent)
    path = name if _native.names_checkpoint(os.fsencode(name)) else name.partition(":policy=")[2]
    inside = [Path(path, each) for each in _native.POLICY_FILES]
    file = next(filter(os.path.isfile, inside), inside[0]) if os.path.isdir(path) else Path(path)
    return (name.removesuffix(path), file, after) if path else None


def kept_bots(options: Mapping[str, str]) -> KeptBots:
    found = {name: checkpoint_in(options[name]) for name in BOT_OPTIONS if name in options}
    return {k: (one[0], _shared(one[1].read_bytes()), one[2]) for k, one in found.items() if one}


@contextmanager
def as_options(bots: KeptBots) -> Iterator[dict[str, str]]:
    """Gives options that name copies of the files, which last only for the while."""
    if not bots:
        yield {}
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, (_, content, _) in bots.items():
            Path(folder, name).write_bytes(content)
        yield {k: f"{before}{Path(folder, k)}{after}" for k, (before, _, after) in bots.items()}


@functools.lru_cache(maxsize=len(BOT_OPTIONS))
def _shared(content: bytes) -> bytes:
    """Many environments with one opponent then hold one copy of it."""
    return content
