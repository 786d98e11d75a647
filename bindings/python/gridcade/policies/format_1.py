"""Migrates a checkpoint of format 1: a ``torch.save`` archive of a run on packed observations."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gridcade import _native


def read_format_1(file: Path) -> dict[str, Any]:
    """The fields of a `Checkpoint`, with a log as format 2 has it."""
    with zipfile.ZipFile(file) as archive:  # PyTorch writes checksums, but doesn't check them.
        if archive.testzip() is not None:
            raise ValueError("a checksum does not match")
    with torch.serialization.safe_globals(_NUMPY_NUMBERS):
        stored: dict[str, Any] = torch.load(file, map_location="cpu", weights_only=True)
    if (stored.pop("format"), stored.pop("format_version")) != ("gridcade checkpoint", 1):
        raise ValueError("it has another format")
    seed = int(stored["seed"])
    return {
        **stored,
        "options": _native.upgrade_stored_options(stored["env_id"], stored["options"]),
        "seed": seed,
        "length": {unit: float(total) for unit, total in stored["length"].items()},
        "log": [{"imitation_loss": 0.0, **row} for row in stored["log"]],
        "learner": _learner_state(stored["learner"], seed, updates=len(stored["log"])),
    }


def _plain_number(dtype: np.dtype[Any], content: bytes) -> Any:
    return np.frombuffer(content, dtype).item()


# A length, a seed or a setting may have been stored as one of NumPy's numbers, by either NumPy.
_NUMPY_NUMBERS: list[Any] = [
    (_plain_number, "numpy.core.multiarray.scalar"),
    (_plain_number, "numpy._core.multiarray.scalar"),
    np.dtype,
    *{type(np.dtype(code)) for code in "?" + np.typecodes["AllInteger"] + np.typecodes["Float"]},
]


def _learner_state(old: dict[str, Any], seed: int, updates: int) -> dict[str, Any]:
    adam = old["optimiser"]["state"]  # By the parameter's number. It is empty before an update.
    state = {
        "optimiser.steps": torch.tensor(int(adam[0]["step"]) if adam else 0),
        "reward.returns": old["returns"],
        "reward.moments": old["moments"],
        "seed": torch.tensor(seed % 2**63),
        "updates": torch.tensor(updates),
        "progress": torch.tensor(0, dtype=torch.float64),
        "snapshots": torch.cat(old["snapshots"]),
        "snapshot_sizes": torch.tensor([len(snapshot) for snapshot in old["snapshots"]]),
    }
    for number, (name, weight) in enumerate(old["network"].items()):
        state[f"network.{name}"] = weight
        for ours, theirs in (("means", "exp_avg"), ("squares", "exp_avg_sq")):
            state[f"optimiser.{ours}.{name}"] = adam[number][theirs] if adam else weight * 0
    return {name: tensor.numpy() for name, tensor in state.items()}
