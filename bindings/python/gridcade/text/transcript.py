"""The prompts that a player has sent, and their replies. docs/formats.md describes the file."""

import hashlib
import json
import os
import threading
from pathlib import Path

from gridcade import _native
from gridcade._support.files import refuse_newer, seed_as_json, writable
from gridcade.aliases import PathLike

_FORMAT, _VERSION = "gridcade transcript", 1

#: An episode's seed, a row of its match, and a step.
Place = tuple[int, int, int]


class Transcript:
    """Each reply is in the file before `add` returns. Several threads may add at once."""

    def __init__(self, path: PathLike | None) -> None:
        self._path = None if path is None else Path(path).absolute()
        self._replies: dict[tuple[Place, bytes], str] = {}
        self._lock = threading.Lock()
        if self._path is None:
            return
        writable(self._path)
        if self._path.exists() and (content := self._path.read_bytes()).strip():
            self._read(self._path, content)
        else:
            self._append({"format": _FORMAT, "format_version": _VERSION})

    def reply_to(self, place: Place, prompt: str) -> str | None:
        """A blank reply counts as none, since a failed call often gives one."""
        reply = self._replies.get(_key_of(place, prompt), "")
        return reply if reply.strip() else None

    def add(self, place: Place, prompt: str, reply: str) -> None:
        seed, row, step = place
        where = {"seed": seed_as_json(seed), "row": row, "step": step}
        with self._lock:
            self._replies[_key_of(place, prompt)] = reply
            self._append({**where, "prompt": prompt, "reply": reply})

    def _append(self, entry: dict[str, object]) -> None:
        if self._path is not None:
            with self._path.open("ab") as file:
                file.write(json.dumps(entry).encode() + b"\n")

    def _read(self, path: Path, content: bytes) -> None:
        lines = content.splitlines(keepends=True)
        _check_head(path, lines[0])
        for number, line in enumerate(lines[1:], 2):
            if not line.strip():
                continue
            try:
                entry = json.loads(line)
                place = int(entry["seed"]), int(entry["row"]), int(entry["step"])
                self._replies[_key_of(place, entry["prompt"])] = str(entry["reply"])
            except (ValueError, TypeError, KeyError, AttributeError):
                if line.endswith(b"\n"):
                    raise _native.BadFile(f"line {number} of {path} is damaged") from None
                os.truncate(path, len(content) - len(line))  # A crash cut it short.
                return
        if not content.endswith(b"\n"):
            with path.open("ab") as file:
                file.write(b"\n")


def _check_head(path: Path, line: bytes) -> None:
    try:
        head = json.loads(line)
        is_ours = head["format"] == _FORMAT and isinstance(head["format_version"], int)
    except (ValueError, TypeError, KeyError):
        is_ours = False
    if not is_ours:
        raise _native.BadFile(f"{path} is not a Gridcade transcript; choose another name")
    refuse_newer(path, head["format_version"], _VERSION)


def _key_of(place: Place, prompt: str) -> tuple[Place, bytes]:
    return place, hashlib.sha256(prompt.encode(errors="surrogatepass")).digest()
