"""The safetensors files that hold checkpoints and policies. docs/formats.md describes them."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridcade import _native
from gridcade._support.extras import require
from gridcade.aliases import Array, PathLike

#: A folder plays the first of these that it has. Checkpoint format 1 has the second name, and the
#: last is for the network that a user's learner has returned.
*CHECKPOINTS, FINAL_NETWORK = _native.POLICY_FILES
#: The file in a run's folder that holds its plan.
PLAN = "run.json"
#: Only these learners write checkpoints.
BUILT_IN_LEARNERS = ("native", "torch")
_DTYPES = {"BOOL": "?", "C64": "<c8"} | {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "fiu" for size in (1, 2, 4, 8)
}


class Contents(NamedTuple):
    #: A file that is not a policy is a checkpoint.
    is_policy: bool
    version: int
    #: The file's JSON says what was trained, and how.
    run: dict[str, Any]
    arrays: dict[str, Array]


def policy_file_in(path: PathLike) -> Path:
    """Takes the file itself, or its run's folder."""
    files = [Path(path, name) for name in _native.POLICY_FILES] if os.path.isdir(path) else [path]
    for file in filter(os.path.isfile, files):
        return Path(file)
    if _has_own_learner(Path(path)):
        raise _native.BadFile(
            f"{path} was trained by a learner of your own that has returned no Network, so only "
            "your code can play it; give its policy as python:MODULE.FUNCTION"
        )
    raise _native.BadFile(f"there is no checkpoint at {path}")


def _has_own_learner(folder: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError):
        return json.loads((folder / PLAN).read_bytes()).get("learner_name") not in BUILT_IN_LEARNERS
    return False


def read_safetensors(file: Path) -> Contents:
    """Checks the file's format, version and checksum."""
    is_policy, version, text, tensors = _native.read_tensors(file.read_bytes(), os.fsencode(file))
    arrays = {
        name: np.frombuffer(content, _DTYPES[dtype]).reshape(shape)
        for name, (dtype, shape, content) in tensors.items()
    }
    return Contents(is_policy, version, json.loads(text), arrays)


def safetensors_of(arrays: Mapping[str, Array], run: Any, form: str, version: int) -> bytes:
    # The library writes an array's memory as it lies.
    plain = {k: np.asarray(v, v.dtype.newbyteorder("="), order="C") for k, v in arrays.items()}
    text = json.dumps(run)
    metadata = {"format": form, "format_version": str(version), "run": text}
    checksum = _native.crc32([text.encode(), *(plain[name].tobytes() for name in sorted(plain))])
    save = require("safetensors.numpy", "train").save
    return bytes(save(plain, metadata | {"crc32": f"{checksum:08x}"}))
