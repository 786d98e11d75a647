"""Adds a game from a folder to those that are built in. docs/new-game.md is the manual."""

import ctypes
import hashlib
import multiprocessing
import os
import sys
import threading
from pathlib import Path
from typing import Any

from gridcade import _native
from gridcade._env.bots import KeptBots
from gridcade.aliases import PathLike
from gridcade.catalogue.compiling import PARTS, Compiled, compiled
from gridcade.catalogue.registry import register_all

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
            # Children inherit this dict. A variable would miss a fork server that is running, and
            # would give every other program that this one starts the game as it was.
            inherited = vars(multiprocessing.current_process())["_config"]
            inherited[f"gridcade {game.name}"] = _InChildren(game.sources)
            register_all()
            if jax := sys.modules.get("gridcade.jax.registry"):
                jax.register_all()
        elif _loaded[game.name].home.name != game.home.name:
            raise ValueError(
                f"{game.name} is already loaded, as its files were before; restart Python to load "
                "it again"
            )
    return game.name


class _InChildren:
    """Loads a game in a child of `multiprocessing`, which unpickles this before its work."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self._folder,)


def source_of(game: str, bots: KeptBots) -> str | None:
    """The hashes of what may change under one id: games that were loaded, and opponents' files."""
    hashes = [_loaded[name].source for name in game.split("+") if name in _loaded]
    hashes += [hashlib.sha256(content).hexdigest()[:8] for _, content, _ in bots.values()]
    return "+".join(hashes) or None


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
    """These variables give a new process this one's games, even if their folders have changed."""
    folders = os.pathsep.join(str(game.sources) for game in _loaded.values())
    return {**os.environ, _VARIABLE: folders}
