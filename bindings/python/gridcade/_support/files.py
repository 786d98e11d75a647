"""Writes files whole or not at all, and has the checks that stored formats share."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gridcade import _native
from gridcade.aliases import PathLike

#: What a process that is killed in the middle of a write leaves behind.
DRAFTS = ".gridcade-*.part*"
_WAITS_FOR_A_READER = (0.01, 0.05, 0.25)  # The unit is seconds.


class InUse(PermissionError):
    """A file can't be replaced, as on Windows while another program has it open."""


def writable(path: PathLike) -> Path:
    """Fails now, before long work, for a path that could not be written afterwards."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"can't write {path}: there is no folder {target.parent}")
    if os.fsdecode(path).endswith(("/", os.sep)) or (target.exists() and not target.is_file()):
        raise OSError(f"can't write {path}: it is not a regular file")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"can't write {path}: {target.parent} is not writable")
    return target


def refuse_overwriting(path: PathLike, *inputs: object) -> None:
    """Fails if ``path`` is, under any name, one of those ``inputs`` that are files."""
    files = [given for given in inputs if isinstance(given, str | os.PathLike)]
    if os.path.isfile(path) and any(os.path.isfile(f) and os.path.samefile(f, path) for f in files):
        raise ValueError(f"can't write {path}: it is also an input; choose another name")


def draft_beside(target: Path) -> Path:
    """It has the target's suffix, since some writers add theirs to a name that lacks it."""
    return target.with_name(f".gridcade-{secrets.token_hex(4)}.part{target.suffix[:16]}")


def not_written(path: PathLike, error: OSError) -> OSError:
    """An error of the same kind and number that names the path."""
    named = type(error)(f"can't write {path}: {error.strerror or error}")
    named.errno = error.errno
    return named


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Gives a temporary path, whose file takes the place of `path` if the block succeeds."""
    target = writable(path)
    draft = draft_beside(target)
    try:
        yield draft
        with draft.open("r+b") as written:  # Windows flushes only what is open for writing.
            os.fsync(written.fileno())
        _put_in_place(draft, target)
    except OSError as error:  # It names no file, as on a full disk, or else the draft.
        raise not_written(path, error) from error
    finally:
        shutil.rmtree(draft) if draft.is_dir() else draft.unlink(missing_ok=True)


def _put_in_place(draft: Path, target: Path) -> None:
    """A virus scanner or a viewer has a file open only for a moment."""
    for seconds in _WAITS_FOR_A_READER:
        with suppress(PermissionError):
            os.replace(draft, target)
            return
        time.sleep(seconds)
    try:
        os.replace(draft, target)
    except PermissionError as error:
        raise InUse(error.errno, f"{error.strerror}; is it open in another program?") from error


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def seed_as_json(seed: int) -> int | str:
    """A seed that is too large for JavaScript becomes text, or it would be rounded to another."""
    return seed if seed < 2**53 else str(seed)


def refuse_newer(what: object, version: int, newest: int) -> None:
    if version > newest:
        raise _native.BadFile(
            f"{what} has format version {version}, newer than the {newest} read here; "
            "upgrade Gridcade"
        )
