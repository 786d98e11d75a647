"""Compiles a game's folder into a library, once for each content, compiler and release."""

import hashlib
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridcade import _native

_EXTENSION = Path(_native.__file__)
_HEADERS = _EXTENSION.with_name("include")
_SOURCE_SUFFIXES = (".h", ".hpp", ".inc", ".cc")
_FLAGS = ["-std=c++20", "-O3", "-DNDEBUG", "-fPIC", "-fvisibility=hidden", "-ffp-contract=off"]
# The library calls the core that is in the extension.
_LINK_FLAGS = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else ["-Wl,-z,defs"]
_MOST_ERROR_LINES = 40

#: Each part of a game, by the name of its files: its kind of table, and the header that fills one.
PARTS = {
    "game": ("GameTable", "envs/core/fill_table.h"),
    "expert": ("ExpertTable", "agents/scripted/expert.h"),
    "scene": ("SceneTable", "render/scene_table.h"),
}
_UNIT = """\
{includes}
namespace gridcade::{name} {{
static_assert(AnyGame<Game>, "game.h lacks something that envs/core/game.h asks of a Game");
static_assert(Game::kDescription.name == "{name}", "in game.h, .name must be the namespace's name");
extern "C" [[gnu::visibility("default")]] void gridcade_add_{part}(Registry<{table}>& tables) {{
  AddVersions<NewestOr<Newest, Game>>(tables);
}}
}}
"""
_LEVEL = b"""\
#pragma once
#include <string_view>
namespace gridcade::%b {
inline constexpr std::string_view kBuiltInLevel = R"level(%b)level";
}
"""


@dataclass(frozen=True)
class Compiled:
    """A folder in the cache."""

    name: str
    home: Path
    #: A hash of the game's own files alone. Line endings don't count.
    source: str = ""

    @property
    def library(self) -> Path:
        return self.home / "game.so"

    @property
    def sources(self) -> Path:
        """The copy of the game's files that was compiled."""
        return self.home / "sources"


def compiled(folder: Path) -> Compiled:
    if not (folder / "game.h").is_file():
        raise FileNotFoundError(f"there is no game.h in {folder}")
    if not (_HEADERS / PARTS["game"][1]).is_file():
        raise FileNotFoundError(f"Gridcade's headers are not in {_HEADERS}; install it again")
    files = _files_in(folder)
    found = re.search(rb"^namespace gridcade::([a-z][a-z0-9_]*)\s*{", files["game.h"], re.M)
    if not found:
        raise _native.BadFile(
            f"{folder / 'game.h'} must put its Game in `namespace gridcade::NAME {{`"
        )
    name = found[1].decode()
    compiler, version = _compiler()
    flags = [*_FLAGS, "-Werror=return-type"]
    if "clang" in version:  # Its flatten goes only one level deep.
        flags += ["-mllvm", "-inline-threshold=3000"]
    generated = _generated(name, files)
    # The headers tell apart two builds from a checkout that have one version.
    release = _native.VERSION, platform.machine(), _files_in(_HEADERS)
    key = hashlib.sha256(repr((files, generated, compiler, version, flags, release)).encode())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gridcade").absolute()
    source = hashlib.sha256(repr({k: v.splitlines() for k, v in files.items()}).encode())
    game = Compiled(name, cache / f"{name}-{key.hexdigest()[:32]}", source.hexdigest()[:8])
    if game.library.exists():
        return game

    print(f"gridcade: compiling {folder}", file=sys.stderr)
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        draft = Compiled(name, Path(scratch))
        _write(files, draft.sources)
        _write(generated, draft.home)
        units = [draft.home / unit for unit in generated if unit.endswith(".cc")]
        units += [path for path in sorted(draft.sources.glob("*.cc")) if path.stem not in PARTS]
        objects = [draft.home / f"{number}.o" for number in range(len(units))]
        for unit, result in zip(units, objects, strict=True):
            command = [*compiler, *flags, "-I", draft.home, "-I", _HEADERS, "-c", unit]
            _run([*command, "-o", result], draft, folder)
        core = [] if sys.platform == "darwin" else [_EXTENSION]
        link = [*compiler, "-shared", *objects, *core, *_LINK_FLAGS]
        _run([*link, "-o", draft.library], draft, folder)
        # Each file arrives whole and the library last, so other processes may do the same.
        for path in [*(draft.sources / file for file in files), draft.library]:
            target = game.home / path.relative_to(draft.home)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
    return game


def _files_in(folder: Path) -> dict[str, bytes]:
    """Reads the files that a compiler may read, and names them by their paths from the folder."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if (name.endswith(_SOURCE_SUFFIXES) or name == "level.txt") and name[0] != ".":
                path = Path(parent, name)
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def _generated(name: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """A unit for each part, and the level as a header, as cmake/games.cmake writes them."""
    generated = {}
    for part, (table, filler) in PARTS.items():
        own = [file for file in ("game.h", f"{part}.h", f"{part}.cc") if file in files]
        paths = [*(f"sources/{file}" for file in dict.fromkeys(own)), filler]
        includes = "".join(f'#include "{path}"\n' for path in paths)
        if (_HEADERS / filler).exists():  # A build may lack the renderer.
            unit = _UNIT.format(includes=includes, name=name, part=part, table=table)
            generated[f"{part}_table.cc"] = unit.encode()
    if "level.txt" in files:
        generated[f"envs/{name}/built_in_level.h"] = _LEVEL % (name.encode(), files["level.txt"])
    return generated


def _write(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _compiler() -> tuple[list[str], str]:
    """Its command, and what it says of its version."""
    command = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    try:
        version = subprocess.run([*command, "--version"], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise FileNotFoundError(
            f"loading a game needs a C++20 compiler, and `{shlex.join(command)}` does not run; "
            "install g++ or clang++, or name a compiler in the environment variable CXX"
        ) from error
    return command, version.decode(errors="replace")


def _run(command: list[Any], draft: Compiled, folder: Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        lines = done.stderr.replace(str(draft.sources), str(folder)).splitlines()
        lines = [line for line in lines if str(draft.home) not in line or "error" in line]
        shown = "\n".join(lines[:_MOST_ERROR_LINES]).replace(f"{draft.home}/", "")
        raise _native.BadFile(f"{folder} does not compile:\n{shown}")
