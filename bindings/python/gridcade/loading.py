"""Adds a game from a folder to those that are built in. docs/new-game.md is the manual."""

import ctypes
import os
import sys
import threading
from pathlib import Path

from gridcade import _native
from gridcade.aliases import PathLike
from gridcade.compiling import PARTS, Compiled, compiled
from gridcade.registry import register_all

_VARIABLE = "GRIDCADE_LOAD"
_loaded: dict[str, Compiled] = {}
_lock = threading.Lock()


def load_game(folder: PathLike) -> str:
    """Compiles the game in a folder, unless that is cached, registers it, and returns its name.

    This runs the folder's code. Loading the same files again changes nothing.
    """
    if sys.platform == "win32":
        raise OSError("Windows can't load a game; build it in with GRIDCADE_EXTRA_GAMES")
    return _load(compiled(Path(folder).expanduser().resolve()))


def _load(game: Compiled) -> str:
    with _lock:
        if game.name not in _loaded:
            library = ctypes.CDLL(str(game.library))
            adders = (getattr(library, f"gridcade_add_{part}", 0) for part in PARTS)
            _native.add_game(*(ctypes.cast(add, ctypes.c_void_p).value or 0 for add in adders))
            _loaded[game.name] = game
            register_all()
            if jax := sys.modules.get("gridcade.jax.registry"):
                jax.register_all()
        elif _loaded[game.name].home.name != game.home.name:
            raise ValueError(
                f"{game.name} is already loaded, as its files were before; restart Python to load "
                "it again"
            )
    return game.name


def source_of(game: str) -> str | None:
    """The hashes of those of the games that were loaded, whose rules may change under one id."""
    return "+".join(_loaded[name].source for name in game.split("+") if name in _loaded) or None


def load_from_environment() -> None:
    try:
        for folder in filter(None, os.environ.get(_VARIABLE, "").split(os.pathsep)):
            load_game(folder)
    except (OSError, ValueError) as error:
        # Our command imports the package before it can catch anything.
        if Path(sys.argv[0]).stem == "gridcade" or sys.orig_argv[1:3] == ["-m", "gridcade"]:
            sys.exit(f"gridcade: {error}")
        raise


def environment_for_workers() -> dict[str, str]:
    """With it, a new process has this one's games, even if their folders have changed since."""
    folders = os.pathsep.join(str(game.sources) for game in _loaded.values())
    return {**os.environ, _VARIABLE: folders}
