"""The names by which MinAtar and its ports know the games."""

from gridcade import _native

FAMILY = "minatar"
GYMNAX_FAMILY = "minatar-gymnax"


def titles() -> dict[str, str]:
    """Maps MinAtar's names to their part of an id: ``{"space_invaders": "SpaceInvaders", ...}``."""
    names = (game.removeprefix(f"{FAMILY}_") for game in _native.games_of_family(FAMILY))
    return {name: name.title().replace("_", "") for name in names}


def id_of(name: str) -> str:
    """Gives our id. MinAtar's names always mean the rules of its release 1.0.15."""
    if not isinstance(name, str) or name not in titles():
        raise ValueError(f"MinAtar has no game {name!r}; its games are: {', '.join(titles())}")
    return f"Gridcade/MinAtar{titles()[name]}-v0"


def gymnax_id_of(game: str) -> str:
    return f"{titles()[game.removeprefix(f'{FAMILY}_')]}-MinAtar"
