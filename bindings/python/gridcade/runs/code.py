"""A run's code: its learner's file or its script, and the user's own files that those import."""

import ast
import dataclasses
import dis
import functools
import hashlib
import importlib.util
import inspect
import linecache
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, TypeAlias

#: The globals of a module, of a script or of a notebook.
Namespace: TypeAlias = dict[str, Any]

_OURS = Path(__file__).resolve().parents[1]
_SYSTEM = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "scripts")]
# A namespace keeps its file under this name, as that was when it was first seen.
_SEEN = "__gridcade_file__"
# A script keeps under this name the modules that it had imported by its first run.
_MODULES = "__gridcade_modules__"
_CONSTANTS = (bool, int, float, str)


@dataclasses.dataclass(frozen=True)
class File:
    path: Path
    content: bytes
    #: Whether the code that runs is known to be from before an edit.
    is_stale: bool = False

    def is_as_on_disk(self) -> bool:
        return self.path.is_file() and self.path.read_bytes() == self.content


#: Source files, by their modules' names.
Files: TypeAlias = Mapping[str, File]


class PinnedLoader(SourceFileLoader):
    """Imports a file as it was, under its own path, so that it finds the files beside it."""

    def __init__(self, name: str, file: File) -> None:
        super().__init__(name, str(file.path))
        self.file = file

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.file.content, self.path, "exec", dont_inherit=True)

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (file := PINNED.get(name)) is None:
            return None
        if not file.is_as_on_disk():  # A traceback must show the lines that ran.
            lines = file.content.decode(errors="replace").splitlines(keepends=True)
            linecache.cache[str(file.path)] = len(file.content), None, lines, str(file.path)
        loader = PinnedLoader(name, file)
        return importlib.util.spec_from_file_location(name, file.path, loader=loader)


#: An import of a module that is named here gets this file, whatever is on the disk.
PINNED: dict[str, File] = {}


@contextmanager
def pinned(files: Files) -> Iterator[None]:
    """Within it, an import of one of these modules gets this content, however late it comes."""
    added = files.keys() - PINNED.keys()
    PINNED.update({name: files[name] for name in added})
    sys.meta_path.insert(0, PinnedLoader)
    try:
        yield
    finally:
        sys.meta_path.remove(PinnedLoader)
        for name in added:
            del PINNED[name]


@dataclasses.dataclass(frozen=True)
class Code:
    #: The hash of the learner's own file, or of the script.
    source: str
    #: The hash of each other module, and in a notebook of each other function, by its name.
    helpers: dict[str, str]
    files: Files

    @classmethod
    def of(
        cls, homes: Mapping[str, Namespace], start: FunctionType | FrameType, also: Iterable[str]
    ) -> "Code":
        """Follows every import statement, run or not, from ``homes`` and the modules in ``also``.

        In a notebook or at a prompt, ``start`` and what it uses stand in for a file.
        """
        own = {name: file for name, home in homes.items() if (file := file_of(home))}
        text = b"".join({file.path: file.content for file in own.values()}.values())
        code = start.f_code if isinstance(start, FrameType) else start.__code__
        home = start.f_globals if isinstance(start, FrameType) else start.__globals__
        helpers: dict[str, str] = {}
        names = list(also)
        if not file_of(home):
            names += _follow_names(code, home, helpers, set())
        if isinstance(start, FunctionType):
            with suppress(OSError):  # A notebook keeps its cells' lines, and a prompt may not.
                text = text or inspect.getsource(start).encode()
            values = inspect.getclosurevars(start).nonlocals
            helpers |= {k: hash_of(v) for k, v in values.items() if type(v) in _CONSTANTS}
        files = dict(own)
        names += [other for name, file in own.items() for other in _imports_in(name, file)]
        paths = {file.path for file in own.values()}
        for name in names:  # The list grows as it is read.
            if name not in files and (file := users_file(name)) and file.path not in paths:
                files[name], helpers[name] = file, hash_of(file.content)
                names += _imports_in(name, file)
        for name in (name for name, file in files.items() if file.is_stale):
            running = _functions_in(homes.get(name) or vars(sys.modules[name]))
            helpers[f"{name} as imported"] = hash_of([_essence(f.__code__) for f in running])
        return cls(hash_of(text or _essence(code)), dict(sorted(helpers.items())), files)

    @classmethod
    def of_script(cls, caller: FrameType) -> "Code":
        """The script is the program that is running, if it is the user's, and else the caller."""
        home = vars(sys.modules["__main__"])
        is_users = (path := _path_of(home)) and _is_users(path)
        home = home if is_users else caller.f_globals
        if _MODULES not in home:
            home[_MODULES] = users_modules_beyond(set()) if is_users else []
        spec = home.get("__spec__")
        return cls.of({spec.name if spec else "__main__": home}, caller, home[_MODULES])


class LateImports:
    """Finds the user's modules that a run imports by a name that it works out as it goes."""

    # A later run of the same code and settings finds those modules imported already.
    _found: dict[str, set[str]] = {}  # noqa: RUF012

    def __init__(self, source: str, helpers: Mapping[str, str], settings: object) -> None:
        self._before, self._known = set(sys.modules), {source, *helpers.values()}
        self._names = self._found.setdefault(hash_of([source, settings]), set())

    def hashes(self) -> dict[str, str]:
        self._names.update(users_modules_beyond(self._before))
        files = {name: users_file(name) for name in sorted(self._names - PINNED.keys())}
        hashes = {name: hash_of(file.content) for name, file in files.items() if file}
        return {name: own for name, own in hashes.items() if own not in self._known}


def hash_of(value: object) -> str:
    """Line endings don't count."""
    content = value if isinstance(value, bytes) else ascii(value).encode()
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:8]


def users_modules_beyond(before: set[str]) -> list[str]:
    """Libraries import files that they generate, under private names or in their own packages."""

    def is_generated(top: str) -> bool:
        path = _path_of(_namespace_of(sys.modules.get(top)))
        return top.startswith("_") or bool(path and not _is_users(path))

    names = sorted(set(sys.modules) - before)
    return [name for name in names if not is_generated(name.partition(".")[0]) and users_file(name)]


def users_file(name: str) -> File | None:
    """A module's file, unless it is installed. Nothing is imported to find it."""
    if name in PINNED:
        return PINNED[name]
    if (module := sys.modules.get(name)) is not None:
        home = _namespace_of(module)
        return file_of(home) if (path := _path_of(home)) and _is_users(path) else None
    for place in _places_of(name):
        for path in (place / "__init__.py", place.with_name(f"{place.name}.py")):
            if path.is_file():
                return File(path.resolve(), path.read_bytes()) if _is_users(path) else None
    return None


def file_of(home: Namespace) -> File | None:
    """The file of a module that has been imported, as it was then, as far as that can be told."""
    if isinstance(loader := home.get("__loader__"), PinnedLoader):
        return loader.file
    file: File | None
    spec, file = home.get(_SEEN, (None, None))
    if not file or spec is not home.get("__spec__") or _runs_other_code(home, file.content):
        if (path := _path_of(home)) is None:
            return None
        file = File(path, content := path.read_bytes(), _runs_other_code(home, content))
        home[_SEEN] = home.get("__spec__"), file
    return file


def has_been_seen(module: object) -> bool:
    return _SEEN in _namespace_of(module)


def _namespace_of(module: object) -> Namespace:
    """Asking a lazy module for its attributes would import it."""
    return object.__getattribute__(module, "__dict__") if inspect.ismodule(module) else {}


def _path_of(home: Namespace) -> Path | None:
    path = Path(str(home.get("__file__") or ""))
    return path.resolve() if path.suffix in (".py", "") and path.is_file() else None


@functools.cache
def _is_users(path: Path) -> bool:
    if {"site-packages", "dist-packages"} & {*path.parts}:
        return False
    if any(map(path.is_relative_to, (_OURS, *_SYSTEM))):
        return False
    top = next((one for one in path.parents if not (one / "__init__.py").exists()), path.parent)
    return not any(top.glob("*.dist-info"))  # pip leaves one in a folder that it installs into.


def _places_of(name: str) -> list[Path]:
    """The paths, without a suffix, at which Python would look for a module."""
    package, _, last = name.rpartition(".")
    if package:
        folders = getattr(sys.modules.get(package), "__path__", None) or _places_of(package)
        return [Path(folder, last) for folder in folders]
    with suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(name):
            files = [Path(spec.origin).with_suffix("")] if spec.has_location and spec.origin else []
            return list(map(Path, spec.submodule_search_locations or files))
    return []


def _imports_in(name: str, file: File) -> Iterator[str]:
    """The names that may be modules, each with the packages above it."""
    package = name.split(".")[: None if file.path.stem == "__init__" else -1]
    imported = [package]
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(file.content)):
            if isinstance(node, ast.Import):
                imported += [alias.name.split(".") for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = package[: len(package) + 1 - node.level] if node.level else []
                base += node.module.split(".") if node.module else []
                imported += [[*base, alias.name] for alias in node.names]
    return (".".join(parts[: end + 1]) for parts in imported for end in range(len(parts)))


def _follow_names(
    code: CodeType, home: Namespace, hashes: dict[str, str], done: set[str]
) -> list[str]:
    """Hashes the functions, classes and CONSTANTS that code uses. Returns the modules it uses."""
    modules = []
    instructions = [one for own in _codes_in(code) for one in dis.get_instructions(own)]
    # A name that the code sets is missing at its first run, and is there at the next.
    done.update(one.argval for one in instructions if one.opname in ("STORE_NAME", "STORE_GLOBAL"))
    for instruction in instructions:
        name, operation = instruction.argval, instruction.opname
        if operation == "IMPORT_NAME":
            modules.append(package := name)
        elif operation == "IMPORT_FROM":
            modules.append(f"{package}.{name}")
        elif operation in ("LOAD_GLOBAL", "LOAD_NAME") and name in home and name not in done:
            done.add(name)
            value = home[name]
            if inspect.ismodule(value):
                modules.append(value.__name__)
            elif type(value) in _CONSTANTS:
                hashes |= {name: hash_of(value)} if name.isupper() else {}
            elif (module := str(getattr(value, "__module__", ""))) != home.get("__name__"):
                modules.append(module)
            elif codes := [one.__code__ for one in _functions_in({"": value, name: type(value)})]:
                hashes[name] = hash_of(list(map(_essence, codes)))
                modules += [one for own in codes for one in _follow_names(own, home, hashes, done)]
    return modules


def _runs_other_code(home: Namespace, content: bytes) -> bool:
    """Whether a module's functions differ from this text's. An import hook may rewrite them."""
    if type(home.get("__loader__")) is not SourceFileLoader:
        return False
    try:
        written = set(_codes_in(compile(content, "", "exec", dont_inherit=True)))
    except SyntaxError:
        return True
    codes = [function.__code__ for function in _functions_in(home)]
    return any(code.co_filename == home.get("__file__") and code not in written for code in codes)


def _functions_in(home: Namespace) -> list[FunctionType]:
    values = list(home.values())
    values += [member for one in values if isinstance(one, type) for member in vars(one).values()]
    values += [inspect.getattr_static(one, "__wrapped__", None) for one in values]
    return [one for one in values if type(one) is FunctionType]


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes_in(inner)


def _essence(value: object) -> object:
    """What code does, without its line numbers, and the same in every process."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, list(map(_essence, value.co_consts))
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value
