"""Works out which episodes are to be played, and by whom."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from typing import Any, SupportsIndex, TypeAlias, TypeGuard

from gridcade import _native
from gridcade._env.bots import split_epsilon
from gridcade._env.options import as_count, as_text
from gridcade.aliases import AgentLike, PathLike, Policy
from gridcade.players.functions import as_policy, find_function, options_of
from gridcade.policies.options import options_for
from gridcade.policies.saved import playable
from gridcade.policies.stored import StoredPolicy
from gridcade.schedule import Schedule
from gridcade.text.player import Player
from gridcade.text.policy import TextPolicy


@dataclasses.dataclass(frozen=True)
class Exploring:
    """A function whose actions the native runner sometimes replaces by random ones."""

    policy: Policy | TextPolicy
    #: It is written ``:epsilon=P``.
    epsilon: str


#: What the native runner takes: a built-in agent's name, or a function.
Playing: TypeAlias = str | Policy | TextPolicy | Exploring


def plan(
    game: str | None,
    agent: AgentLike | None,
    options: Mapping[str, Any],
    episodes: int = 1,
    seed: SupportsIndex = 0,
    num_envs: int | None = None,
) -> tuple[Schedule, Playing]:
    """A checked schedule, and its player: a built-in agent's name, or a function.

    Only a checkpoint can do without a game. It brings options of its own, as a function may. With
    no agent, the game's best scripted one plays.
    """
    player: Playing
    if isinstance(game, list | tuple) or (isinstance(game, str) and "+" in game):
        raise ValueError(
            f"game is {game!r}, but episodes are played in one game at a time; call this once for "
            "each, with common=True if a policy needs the common spaces"
        )
    if names_checkpoint(agent):
        game, options, player = _open_checkpoint(agent, game, options)
    elif not (agent is None or isinstance(agent, str) or callable(agent)):
        raise TypeError(f"agent is {agent!r}; it must be a name, a checkpoint or a function")
    elif not isinstance(game, str):
        raise ValueError(f"name a game, one of: {', '.join(_native.games())}")
    elif agent is None:
        player = _native.default_agent(game)
    elif isinstance(agent, str) and not _native.names_function(os.fsencode(agent)):
        player = agent
    else:
        options, player, _ = _open_function(agent, game, options)
    options = _without_text(options)  # A built-in agent reads no observation.
    slots = None if num_envs is None else as_count("num_envs", num_envs)
    asked = Schedule(game, as_text(options), as_count("episodes", episodes), seed, slots)
    game, resolved = _native.resolve(
        asked, os.fsencode(player) if isinstance(player, str) else None
    )
    return dataclasses.replace(asked, game=game, options=resolved), player


def name_of(player: Playing) -> str:
    return player if isinstance(player, str) else "policy"


def text_policy_in(player: Playing) -> TextPolicy | None:
    policy = player.policy if isinstance(player, Exploring) else player
    return policy if isinstance(policy, TextPolicy) else None


def replies_of(player: Playing) -> tuple[int, int]:
    """A language model's replies so far, and those of them that named no action."""
    policy = text_policy_in(player)
    return (policy.replies, policy.unreadable) if policy else (0, 0)


def names_checkpoint(agent: object) -> TypeGuard[PathLike]:
    return isinstance(agent, os.PathLike) or (
        isinstance(agent, str) and _native.names_checkpoint(os.fsencode(agent))
    )


def open_agent(
    agent: str, game: str | None, options: Mapping[str, Any]
) -> tuple[str, Mapping[str, Any], Playing, bool]:
    """Serves the command line. The last result says whether the agent brought options."""
    if names_checkpoint(agent):
        return *_open_checkpoint(agent, game, options), True
    if game is None:
        raise ValueError("name a game; `gridcade list` shows them")
    options, policy, brings_options = _open_function(agent, game, options)
    return game, as_text(options), policy, brings_options


def _open_function(
    agent: str | Callable[..., Any], game: str, given: Mapping[str, Any]
) -> tuple[Mapping[str, Any], Playing, bool]:
    epsilon = ""
    if isinstance(agent, str):
        name, epsilon = split_epsilon(agent)
        agent = find_function(name)
    agent = playable(agent)
    own, is_player = options_of(agent), isinstance(agent, Player)
    obs = {**(own or {}), **given}.get("obs", "text" if is_player else None)
    if is_player and obs != "text":
        raise ValueError(f"obs is {obs!r}, but a Player reads text")
    options = _without_text(given)
    if own is not None:
        options = options_for(game, _without_text(own), options)
    policy = TextPolicy(as_policy(agent)) if obs == "text" else as_policy(agent)
    return options, Exploring(policy, epsilon) if epsilon else policy, own is not None


def _without_text(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """An engine has no ``obs="text"``, so a `TextPolicy` stands for that option."""
    return {name: value for name, value in options.items() if name != "obs" or value != "text"}


def _open_checkpoint(
    agent: PathLike, game: str | None, given: Mapping[str, Any]
) -> tuple[str, dict[str, str], Playing]:
    path, epsilon = split_epsilon(agent)
    checkpoint = StoredPolicy.load(path)
    game = checkpoint.game if game is None else _native.game_name(game)
    options, policy = checkpoint.options_with(game, given), checkpoint.policy()
    if epsilon and checkpoint.settings.get("memory"):  # Its memory reads the action that was taken.
        return game, options, f"trained:policy={path}{epsilon}"
    return game, options, Exploring(policy, epsilon) if epsilon else policy
