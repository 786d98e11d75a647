"""A run keeps a copy of each checkpoint that plays with it, since the original may change."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gridcade import _native
from gridcade._env.bots import KeptBots, checkpoint_in, kept_bots
from gridcade._support.files import replacing
from gridcade.runs.folder import BOTS


def read_bots(options: Mapping[str, str], run: Path | None = None) -> KeptBots:
    """The copies in the folder of a ``run`` that goes on come before the files that are named."""
    try:
        return kept_bots(with_copies(options, options, run) if run else options)
    except FileNotFoundError as error:
        raise _native.BadFile(f"there is no checkpoint at {error.filename}") from None


def keep_copies(bots: KeptBots, folder: Path) -> None:
    for name, (_, content, _) in bots.items():
        with replacing(folder / BOTS[name]) as draft:
            draft.write_bytes(content)


def with_copies(options: Mapping[str, Any], plan: Mapping[str, str], run: Path) -> dict[str, Any]:
    """Where the options name the plan's checkpoints, the result names the run's copies."""
    copies = {}
    for name in BOTS.keys() & plan.keys():
        found, copy = checkpoint_in(plan[name]), run / BOTS[name]
        if found and options.get(name) == plan[name] and copy.is_file():
            copies[name] = f"{found[0]}{copy}{found[2]}"
    return {**options, **copies}
