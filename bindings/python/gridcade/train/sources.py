"""Imports a user's learner afresh, and finds the files that a sweep's processes need."""

import inspect
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gridcade.players.functions import find_function
from gridcade.runs.code import (
    PINNED,
    Code,
    File,
    Files,
    file_of,
    has_been_seen,
    users_file,
    users_modules_beyond,
)

PREFIX = "python:"
#: Each learner's name gives the user's modules that came with it when it was imported.
_came_with: dict[str, list[str]] = {}
_importing: list[str] = []
_STARTED = time.time()


def import_afresh(name: str) -> tuple[Callable[..., Any], Code]:
    """Python would keep a module as it first was, also on disk."""
    parts = name.removeprefix(PREFIX).split(".")
    if len(parts) < 2 or parts[-1] == "py" or not all(map(str.isidentifier, parts)):
        raise ValueError(
            f"{name} names no function; for train in algos/dqn.py, write python:algos.dqn.train"
        )
    unseen = {one for one, module in list(sys.modules.items()) if not has_been_seen(module)}
    function, code = _imported(name)
    old = {one: file for one, file in code.files.items() if one in sys.modules}
    if not PINNED and any(_may_be_stale(file, one in unseen) for one, file in old.items()):
        for module in old.keys() - {"__main__"}:
            del sys.modules[module]
            package, _, last = module.rpartition(".")
            getattr(sys.modules.get(package), "__dict__", {}).pop(last, None)
        function, code = _imported(name)
    return function, code


def _may_be_stale(file: File, is_unseen: bool) -> bool:
    """If its user imported it first, an edit of a constant shows only in the file's time."""
    if file.is_stale or not file.is_as_on_disk():
        return True
    return is_unseen and file.path.stat().st_mtime > _STARTED


def _imported(name: str) -> tuple[Callable[..., Any], Code]:
    before, writes_none = set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    _importing.append(name)
    try:
        function = find_function(name)
    finally:
        _importing.pop()
        sys.dont_write_bytecode = writes_none
    if not inspect.isfunction(inspect.unwrap(function)):
        raise ValueError(f"{name} is a {type(function).__name__}; a learner is a function")
    if new := users_modules_beyond(before):
        _came_with[name] = new
    return function, _code_of(name, function)


def refuse_while_importing() -> None:
    for name in _importing:
        raise ValueError(
            f"importing {name} starts training; put that under if __name__ == '__main__':"
        )


def name_and_code(function: Callable[..., Any]) -> tuple[str, Code]:
    """Takes a function that its user has imported."""
    name = f"{PREFIX}{_name_of(function.__module__)}.{function.__qualname__}"
    code = _code_of(name, function)
    for file in (file for file in code.files.values() if file.is_stale):
        raise ValueError(f"{file.path} has changed since it was imported; reload it")
    return name, code


def _name_of(module: str) -> str:
    """Another process imports a script by the name of its file."""
    file = file_of(vars(sys.modules[module])) if module == "__main__" else None
    return file.path.stem if file else str(module)


def _code_of(name: str, function: Callable[..., Any]) -> Code:
    """A decorator may set the module of its code apart from the one that it is named in."""
    inner, parts = inspect.unwrap(function), name.removeprefix(PREFIX).split(".")
    homes = {_name_of(inner.__module__): inner.__globals__}
    prefixes = [".".join(parts[:length]) for length in range(1, len(parts))]
    for named in [prefix for prefix in prefixes if prefix in sys.modules][-1:]:
        homes.setdefault(named, vars(sys.modules[named]))
    return Code.of(homes, inner, _came_with.get(name, ()))


def files_to_send(name: str, code: Code) -> Files:
    """A sweep's processes get these. They have their own copy of a learner that is installed."""
    if "<" in name or not any(name.startswith(f"{PREFIX}{module}.") for module in code.files):
        raise ValueError(
            f"a sweep's processes can't import {name}; put it in a file, at the top level"
        )
    return {k: file for k, file in code.files.items() if k not in sys.modules or users_file(k)}


def put_copy_on_path(files: Files, folder: Path) -> None:
    """The processes that a learner starts have only the disk to import from."""
    for name, file in files.items():
        ending = "/__init__.py" if file.path.stem == "__init__" else ".py"
        copy = folder / (name.replace(".", "/") + ending)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.content)
    sys.path[:0] = [str(folder), os.getcwd()]
