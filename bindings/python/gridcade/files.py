"""Writes files whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gridcade.aliases import PathLike


def writable(path: PathLike) -> Path:
    """Fails now, before long work, for a path that could not be written afterwards."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"can't write {path}: there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise OSError(f"can't write {path}: it is not a regular file")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"can't write {path}: {target.parent} is not writable")
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Gives a temporary path, whose file takes the place of `path` if the block succeeds."""
    target = writable(path)
    draft = target.with_name(f".gridcade-{secrets.token_hex(4)}.part")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
