"""Works out what an ``agent`` argument stands for."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from gridcade import _native
from gridcade.aliases import AgentLike, Policy
from gridcade.options import as_text


class Entrant(NamedTuple):
    game: str
    options: dict[str, str | bytes]
    #: A scripted agent's name, or a function.
    player: str | Policy


def enter(game: str | None, agent: AgentLike, options: Mapping[str, Any]) -> Entrant:
    """Only a checkpoint can do without a game. It brings options of its own."""
    if callable(agent) or (isinstance(agent, str) and not _is_checkpoint(agent)):
        if not isinstance(game, str):
            raise ValueError(f"name a game, one of: {', '.join(_native.games())}")
        return Entrant(game, as_text(options), agent)
    if not isinstance(agent, str | os.PathLike):
        raise TypeError(f"agent is {agent!r}; it must be a name, a checkpoint or a function")
    return Entrant(*open_checkpoint(agent, game, options))


def open_checkpoint(
    path: str | bytes | os.PathLike[str], game: str | None, options: Mapping[str, Any]
) -> tuple[str, dict[str, str | bytes], Policy]:
    from gridcade.train.checkpoint import Checkpoint  # Imports PyTorch.

    checkpoint = Checkpoint.load(os.fsdecode(path))
    return checkpoint.game, checkpoint.options_with(game, options), checkpoint.policy()


def _is_checkpoint(agent: str) -> bool:
    if _native.names_agent(os.fsencode(agent)):
        return False
    return os.path.exists(agent) or os.sep in agent or agent.endswith(".pt")
