"""The source of a user's learner: importing it afresh, hashing it, and copying it for a sweep."""

import dataclasses
import hashlib
import importlib
import inspect
import os
import sys
import weakref
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from gridcade.functions import find_function

PREFIX = "python:"
#: The hash of each function's file, as that was when the function was first seen.
_hashes: weakref.WeakKeyDictionary[Callable[..., Any], str] = weakref.WeakKeyDictionary()
_importing: list[str] = []


def import_afresh(name: str) -> tuple[Callable[..., Any], str]:
    """The function and its hash. Python would keep a module as it first was, also on disk."""
    parts = name.removeprefix(PREFIX).split(".")
    if len(parts) < 2 or parts[-1] == "py" or not all(map(str.isidentifier, parts)):
        raise ValueError(
            f"{name} names no function; for train in algos/dqn.py, write python:algos.dqn.train"
        )
    before, writes_none = set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    _importing.append(name)
    try:
        function = find_function(name)
        if not inspect.isfunction(inspect.unwrap(function)):
            raise ValueError(f"{name} is a {type(function).__name__}; a learner is a function")
        if _hashes.get(function) != _hash_of(name, function):
            for module in _modules_of(name, function):
                if module.__name__ in before - {"__main__"}:
                    importlib.reload(module)
            function = find_function(name)
    finally:
        _importing.pop()
        sys.dont_write_bytecode = writes_none
    _hashes[function] = _hash_of(name, function)
    return function, _hashes[function]


def refuse_while_importing() -> None:
    for name in _importing:
        raise ValueError(
            f"importing {name} starts training; put that under if __name__ == '__main__':"
        )


def name_and_hash(function: Callable[..., Any]) -> tuple[str, str]:
    """Of a function that its user has imported."""
    module, home = function.__module__, sys.modules.get(function.__module__)
    if module == "__main__" and (file := _file_of(home)):
        module = file.stem
    name = f"{PREFIX}{module}.{function.__qualname__}"
    if function not in _hashes:
        if home and _has_changed(home):
            raise ValueError(f"{home.__file__} has changed since it was imported; reload it")
        _hashes[function] = _hash_of(name, function)
    return name, _hashes[function]


def _has_changed(module: ModuleType) -> bool:
    """Whether its functions differ from its file's. An import hook may have rewritten them."""
    file = _file_of(module)
    if file is None or type(module.__loader__) is not SourceFileLoader:
        return False
    written = set(_codes_in(compile(file.read_bytes(), file, "exec", dont_inherit=True)))
    values = list(vars(module).values())
    values += [member for one in values if inspect.isclass(one) for member in vars(one).values()]
    codes = [one.__code__ for one in values if inspect.isfunction(one)]
    return any(code.co_filename == str(file) and code not in written for code in codes)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes_in(inner)


def _modules_of(name: str, function: Callable[..., Any]) -> list[ModuleType]:
    """That of its code, and last the one that it is named in. A decorator may set them apart."""
    parts = name.removeprefix(PREFIX).split(".")
    prefixes = [".".join(parts[:length]) for length in range(1, len(parts))]
    named = [prefix for prefix in prefixes if prefix in sys.modules][-1:]
    names = dict.fromkeys([inspect.unwrap(function).__module__, *named])
    return [sys.modules[one] for one in names if _file_of(sys.modules.get(one))]


def _file_of(module: ModuleType | None) -> Path | None:
    file = Path(getattr(module, "__file__", None) or "")
    return file if file.is_file() else None


def _hash_of(name: str, function: Callable[..., Any]) -> str:
    """In a notebook there is no file, and its own lines stand in. Line endings don't count."""
    files = dict.fromkeys(Path(str(one.__file__)).resolve() for one in _modules_of(name, function))
    try:
        source = b"".join(map(Path.read_bytes, files)) or inspect.getsource(function).encode()
    except OSError:
        raise ValueError(f"the learner {function.__qualname__} must be in a file") from None
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()[:8]


@dataclasses.dataclass(frozen=True)
class Sources:
    """A learner's module and the imported ones beside it. There are none if it is installed."""

    #: The folder in which Python finds them.
    root: Path
    files: dict[str, bytes]

    @classmethod
    def of(cls, name: str, function: Callable[..., Any]) -> "Sources":
        if "<" in name or not (modules := _modules_of(name, function)):
            raise ValueError(
                f"a sweep's processes can't import {name}; put it in a file, at the top level"
            )
        file = Path(str(modules[-1].__file__)).resolve()
        root = file.parents[modules[-1].__name__.count(".") + (file.stem == "__init__")]
        if root.name in ("site-packages", "dist-packages"):
            return cls(root, {})
        paths = [file.relative_to(root).as_posix()]
        for module in [module for module in sys.modules if module.partition(".")[0] != "gridcade"]:
            paths += [module.replace(".", "/") + end for end in (".py", "/__init__.py")]
        return cls(
            root, {one: (root / one).read_bytes() for one in paths if (root / one).is_file()}
        )

    def are_as_on_disk(self) -> bool:
        files = {self.root / path: content for path, content in self.files.items()}
        return all(file.is_file() and file.read_bytes() == files[file] for file in files)

    def import_from_copy(self, folder: Path) -> None:
        for path, content in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        sys.path[:0] = [str(folder), os.getcwd()]
