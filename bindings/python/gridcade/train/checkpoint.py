"""A training run's state in one file. docs/formats.md describes it."""

import dataclasses
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from gridcade import _native
from gridcade.aliases import Array, PathLike, Policy
from gridcade.extras import require
from gridcade.files import replacing
from gridcade.options import as_text
from gridcade.train.settings import Settings

#: A folder's checkpoint is the first of these that it has. Format 1 has the second name.
FILE_NAMES = ("checkpoint.safetensors", "checkpoint.pt")
FORMAT_NAME = "gridcade checkpoint"
LOSSES = ("policy_loss", "value_loss", "entropy", "imitation_loss")
_FORMAT_VERSION = 2
_PLAIN_FIELDS = ("env_id", "options", "settings", "length", "given", "held_out", "held_out_scores")
_COUNTS = ("steps", "episodes", "score_sum")


def suffixes_of(game: str) -> dict[str, str]:
    """By game, what the names of its columns in a log end in. One game alone needs nothing."""
    return {name: f"/{name}" if "+" in game else "" for name in game.split("+")}


def mean_score(row: Mapping[str, float], suffix: str) -> float | None:
    episodes = row[f"episodes{suffix}"]
    return row[f"score_sum{suffix}"] / episodes if episodes else None


@dataclasses.dataclass(frozen=True)
class NativePolicy:
    """Takes the action that the network finds likeliest."""

    network: _native.Policy

    def __call__(self, obs: Array, episode_start: Array | None = None) -> Array:
        return self.network.act(obs)


@dataclasses.dataclass
class Checkpoint:
    #: With the rules version, as in ``Gridcade/PacMan-v0``. Several are joined by ``+``.
    env_id: str
    #: The observation's options, and the game's options in training, in canonical form.
    options: dict[str, str]
    #: Every setting, by name.
    settings: dict[str, Any]
    seed: int
    #: Either ``{"steps": n}`` or ``{"seconds": s}``.
    length: dict[str, float]
    #: One row for each update so far.
    log: list[dict[str, float]]
    #: Either learner's ``state()``.
    learner: dict[str, Array]
    #: The names of the settings that were chosen, and not left to the game's defaults.
    given: list[str] | None = None
    #: The levels that it is evaluated on as it goes, and the steps and mean score of each time.
    held_out: str | None = None
    held_out_scores: list[tuple[int, float]] = dataclasses.field(default_factory=list)

    @property
    def game(self) -> str:
        return _native.game_name(self.env_id)

    @property
    def suffixes(self) -> dict[str, str]:
        return suffixes_of(self.game)

    @property
    def progress(self) -> float:
        """The share of its length that is done. A finished run may be a little over 1."""
        ((unit, total),) = self.length.items()
        return self.log[-1][unit] / total if self.log else 0

    @property
    def weights(self) -> dict[str, Array]:
        """The network's arrays, by the names that PyTorch gives them."""
        prefix = "network."
        return {k.removeprefix(prefix): v for k, v in self.learner.items() if k.startswith(prefix)}

    @classmethod
    def load(cls, path: PathLike) -> "Checkpoint":
        """Takes the file or its run's folder. Loading runs no code from the file."""
        files = [Path(path, name) for name in FILE_NAMES] if Path(path).is_dir() else [Path(path)]
        file = next((file for file in files if file.is_file()), None)
        if file is None:
            raise _native.BadFile(f"there is no checkpoint at {path}")
        try:
            return cls._read(file)
        except (_native.BadFile, ImportError, PermissionError):
            raise
        except Exception as error:  # The libraries raise many types for a bad file.
            raise _native.BadFile(f"{file} is damaged, or is not a Gridcade checkpoint") from error

    @classmethod
    def _read(cls, file: Path) -> "Checkpoint":
        with file.open("rb") as opened:
            is_format_1 = opened.read(4) == b"PK\x03\x04"  # How a zip archive starts.
        if is_format_1:
            require("torch", "torch")
            from gridcade.train.checkpoint_1 import read_format_1

            checkpoint = cls(**read_format_1(file))
        else:
            checkpoint = cls(**_read_fields(file))
        if not set(checkpoint.env_id.split("+")) <= set(_native.games().values()):
            raise _native.BadFile(f"{file} needs {checkpoint.env_id}, which this Gridcade lacks")
        if "layout" in checkpoint.options:
            raise ValueError("it names a file to read")
        canonical = _native.canonical_options(checkpoint.env_id, checkpoint.options)
        checkpoint.options = _native.single_options(canonical)
        settings = Settings(**checkpoint.settings).for_game(checkpoint.env_id, canonical)
        checkpoint.settings = settings.given
        checkpoint.policy()
        return checkpoint

    def save(self, path: PathLike) -> None:
        totals = [name + end for end in self.suffixes.values() for name in _COUNTS[1:]]
        columns = ["steps", "seconds", *totals, *LOSSES]
        rows = [[row[column] for column in columns] for row in self.log]
        arrays = {**self.learner, "log": np.array(rows, np.float64).reshape(-1, len(columns))}
        plain = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        run = json.dumps({**plain, "seed": str(self.seed), "log_columns": columns})
        metadata = {
            "format": FORMAT_NAME,
            "format_version": str(_FORMAT_VERSION),
            "run": run,
            "crc32": checksum_of(run, arrays),
        }
        # Through memory, so that a full disk is an ordinary OSError.
        content = safetensors.numpy.save(arrays, metadata)
        with replacing(path) as draft:
            draft.write_bytes(content)

    def policy(self) -> Policy:
        """The likeliest actions, for batches of observations made with `options`."""
        about = _native.Environment(self.env_id, 1, self.options).describe()
        if self.options["obs"] == "sparse":
            network = _native.Policy(self.weights)
            if network.num_features != about["num_features"]:
                raise ValueError("the network does not fit the game's features")
            return NativePolicy(network)
        require("torch", "torch")
        from gridcade.train.network import GreedyPolicy, Network

        return GreedyPolicy(Network.from_weights(about["shape"], self.weights))

    def options_with(self, game: str | None, given: Mapping[str, Any]) -> dict[str, str]:
        """Its own options, with those given in their place. The observation can't change.

        One that was trained in the common spaces plays any game.
        """
        game, kept = self.game if game is None else _native.game_name(game), self.options
        if game != self.game:
            if "common" not in kept:
                raise ValueError(f"the checkpoint was trained on {self.game}, not {game}")
            names = set(_native.option_table(game))
            names -= set() if game in self.suffixes else {"layout_text"}
            kept = {name: value for name, value in kept.items() if name in names}
        text = as_text(given)
        for name, option in _native.option_table(self.game).items():
            if name in text and option["scope"] == "observation":
                alone = _native.canonical_options(self.game, {name: text[name]})
                value, own = (o.get(name, option["default"]) for o in (alone, self.options))
                if value != own:
                    raise ValueError(f"{name} is {value}, but the checkpoint needs {own}")
        overridden = _native.overridden_options(kept, text)
        options = _native.canonical_options(game, overridden)
        theirs, ours = (self._field(each) for each in (options, self.options))
        if theirs != ours:
            raise ValueError(
                f"this level is {theirs}, but the checkpoint sees the whole field, and was trained "
                f"on {ours}"
            )
        # An evaluation has a step limit unless it is told to have none.
        return {name: "none" for name, value in overridden.items() if value == b"none"} | options

    def _field(self, options: Mapping[str, str]) -> str | None:
        """The size of the planes. Sparse and common ones mean the same on a field of any size."""
        if options["obs"] == "sparse" or "common" in options:
            return None
        about = _native.Environment(self.env_id, 1, options).describe()
        return f"{about['width']} x {about['shape'][1]} cells"


def checksum_of(run: str, arrays: Mapping[str, Array]) -> str:
    """Safetensors has none of its own."""
    checksum = zlib.crc32(run.encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].tobytes(), checksum)
    return f"{checksum:08x}"


def _read_fields(file: Path) -> dict[str, Any]:
    with safetensors.safe_open(file, "numpy") as opened:
        metadata = opened.metadata()
        if metadata["format"] != FORMAT_NAME:
            raise ValueError("it has another format")
        if (version := int(metadata["format_version"])) > _FORMAT_VERSION:
            raise _native.BadFile(
                f"{file} has format version {version}, newer than the {_FORMAT_VERSION} read "
                "here; upgrade Gridcade"
            )
        arrays = {name: opened.get_tensor(name) for name in opened.keys()}  # noqa: SIM118
    if checksum_of(metadata["run"], arrays) != metadata["crc32"]:
        raise ValueError("its checksum does not match")
    run: dict[str, Any] = json.loads(metadata["run"])
    columns = run.pop("log_columns")
    log = [
        {
            name: int(value) if name.startswith(_COUNTS) else value
            for name, value in zip(columns, row, strict=True)
        }
        for row in arrays.pop("log").tolist()
    ]
    run["held_out_scores"] = [tuple(pair) for pair in run.get("held_out_scores", ())]
    return {**run, "seed": int(run["seed"]), "log": log, "learner": arrays}
